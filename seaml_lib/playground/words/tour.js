// The tour's text. settings.json has the scene of each step, and a test checks each sentence against the model.
//
// `shows` names the parts of the page that a step needs. On a phone, `first` names the panel that comes first,
// and `onPhone` is added to the action.

export const TOUR = {
  distance: {
    title: "A distance can be learned",
    text: [
      "Each shape is a [class]. Each small point is given the class that its three nearest large points vote for, " +
        "and [accuracy] is the share that come out right.",
      "What is nearest depends on how you measure. On these stripes, a learned distance scores higher than the " +
        "ordinary one.",
    ],
    action: "Press Morph. Then drag a large point into another stripe.",
    watch: "The [ellipse] becomes a circle, and the stripes move apart. The distance is learned again at every move.",
    point: "A learned distance is ordinary distance in a stretched picture.",
    shows: ["morph"],
  },
  bounds: {
    title: "It learns from pairs and bounds",
    text: [
      "Each mark under Pairs stands for two large points. The further apart they are after learning, the higher it is.",
      "Pairs within a class are called [similar], and are asked to end below the blue line. The others are " +
        "[dissimilar], and are asked to end above the orange one. These [bounds|bound] are [fixed]: the same for " +
        "every pair.",
      "Here they stretch the [ellipse] into a band, so only steps across the stripes count.",
    ],
    action: "Drag the orange line up.",
    watch: "The triangles rise after it, though many stay below.",
    point: "Bounds are wishes, and the learned distance is a compromise between them.",
    shows: ["pairs"],
    first: "pairs",
  },
  adaptive: {
    title: "Adaptive bounds depend on the pair",
    text: [
      "The [SEAML] paper gives each pair a bound of its own. Its formula, [Eq. (4)], starts from [D], the pair’s " +
        "[squared distance] before learning, which grows from left to right. [D_max] is the largest D. " +
        "It also sets [N_d], a constant that shapes the orange curve.",
    ],
    action: "Point at a mark, or tap it. Then move the slider.",
    watch: "Every dissimilar pair is asked to end beyond D_max. A similar pair need only lose 1 / D_max of its D.",
    point: "Adaptive bounds hardly ask a similar pair to shrink, however far apart its points are.",
    shows: ["pairs", "d_max"],
    first: "pairs",
  },
  "which-pairs": {
    title: "A bound decides whether its pair counts",
    text: [
      "The learned distance is a table of four numbers, [M]. A hollow mark [violates|violated] its bound, and pulls " +
        "on M with one strength, the cost [C], however far it misses. A pair with room to spare does not pull at all.",
    ],
    action: "Drag the blue line up.",
    watch:
      "More circles meet their bound, fill, and stop pulling. Leaving out the pairs with room to spare does not change M.",
    point: "Choosing bounds is choosing which pairs count.",
    shows: ["pairs"],
    first: "pairs",
  },
  collapse: {
    title: "Where fixed bounds collapse",
    text: [
      "These [classes|class] are long and bent, like roofs. [Fixed bounds|fixed] ask even the two ends of a roof to be close. " +
        "That flattens everything to a line, mixes the classes, and scores below ordinary distance.",
    ],
    action: "Press Morph, and then Adaptive. Press Fixed again, and drag the blue line up close to the orange one.",
    onPhone: "Scroll down to Pairs for the lines.",
    watch: "Either change brings back the three roofs, and the accuracy.",
    point:
      "[Adaptive bounds|adaptive] help where a fixed bound asks for the impossible. A gentler fixed bound, " +
      "or a smaller cost [C], helps too.",
    shows: ["pairs", "rule", "morph"],
  },
  lose: {
    title: "Where adaptive bounds lose",
    text: [
      "These classes are straight shelves that almost touch. A point’s place along its shelf is only noise, and " +
        "[fixed bounds|fixed] flatten it away. [Adaptive bounds|adaptive] let [similar] pairs stay apart, so they keep " +
        "some of that noise.",
    ],
    action: "Press Morph, and then Fixed. Press New sample a few times, to rule out luck.",
    watch: "Among the grey bars, Fixed is nearly always ahead of Adaptive.",
    point: "Adaptive bounds lose where a whole direction should be thrown away.",
    shows: ["rule", "rivals", "sample", "morph"],
    first: "scores",
  },
  "trace-difference": {
    title: "When every pair counts",
    text: [
      "This step uses only [near pairs|pair], so it has fewer marks.",
      "Here the blue bound is zero and the cost [C] is small, so every pair [violates|violated] its bound. Then [M] has a " +
        "formula: how the dissimilar pairs [spread|scatter], S_D, minus how the similar ones do, S_S.",
    ],
    action: "Drag the orange line up. Then raise C.",
    watch: "Dragging leaves M unchanged. The two tables agree until C makes a triangle fill.",
    point: "This is an older method, the [trace difference]. SEAML’s bounds only add a weight for each pair.",
    shows: ["pairs", "C"],
    first: "pairs",
  },
  verdict: {
    title: "So when do adaptive bounds help?",
    text: [
      "They help when a class cannot be drawn into one spot, and the cost [C] is large. They lose when a direction is only " +
        "noise, or when C is very small.",
      "These sets were made to show that. On the paper’s twelve real sets, the two rules are level once C is well chosen, " +
        "and adaptive bounds gain less than a point of accuracy when C is left large.",
    ],
    action: "Choose each set under Data. On Roofs, lower C to 0.001, or choose [Near pairs|pair].",
    watch: "Either way Adaptive falls below ordinary distance, so C and the pairs can matter as much as the rule.",
    point: "Adaptive bounds guard against forcing a spread-out class into one spot.",
    shows: ["data", "sample", "pair_rule", "C", "rivals"],
    first: "scores",
  },
};
