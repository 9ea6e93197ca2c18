// The tour's text. settings.json has the scene of each step, and a test checks each sentence against the model.
//
// `shows` names the parts of the page that a step needs. On a phone, `first` names the panel that comes first.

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
    watch: "The [ellipse] becomes a circle, and the stripes move apart.",
    point: "A learned distance is ordinary distance in a stretched picture.",
    shows: ["morph"],
  },
  bounds: {
    title: "It learns from pairs and bounds",
    text: [
      "Each mark under Pairs is two large points. It stands higher the further apart they are after learning.",
      "Pairs of one class are called [similar], and are asked to end below the blue line. The others are " +
        "[dissimilar], and are asked to end above the orange one. These [bounds|bound] are [fixed]: the same for " +
        "every pair.",
    ],
    action: "Drag the orange line up.",
    watch: "The triangles rise after it, though many stay below.",
    point: "Bounds are wishes. The learned distance is a compromise between them.",
    shows: ["pairs"],
    first: "pairs",
  },
  adaptive: {
    title: "Adaptive bounds depend on the pair",
    text: [
      "The [SEAML] paper gives each pair a bound of its own, so the lines become curves. Its formula, [Eq. (4)], " +
        "starts from [D], the pair’s [squared distance] before learning. [D_max] is the largest D.",
    ],
    action: "Point at a mark, or tap it. Then move the slider for D_max.",
    watch: "The blue curve stays just under the dashed line, on which a pair has not changed.",
    point:
      "Adaptive bounds ask little of a similar pair: it need only shrink a bit. A dissimilar pair must still end beyond D_max.",
    shows: ["pairs", "d_max"],
    first: "pairs",
  },
  "which-pairs": {
    title: "A bound decides whether its pair counts",
    text: [
      "A hollow mark [violates|violated] its bound, and pulls on the distance. It pulls with the same strength, " +
        "[C], however far it misses. A pair with room to spare does not pull at all.",
      "The four numbers [M] are the learned distance.",
    ],
    action: "Drag the blue line up.",
    watch: "More circles fill, and stop pulling. Leaving out all pairs with room to spare never changes M.",
    point: "Choosing bounds is choosing which pairs count.",
    shows: ["pairs"],
    first: "pairs",
  },
  collapse: {
    title: "Where fixed bounds collapse",
    text: [
      "These classes are long and bent, like roofs. Fixed bounds ask even the two ends of a roof to be close. " +
        "The nearest answer is to flatten everything to a line, which mixes the classes and scores below ordinary " +
        "distance.",
    ],
    action: "Press Adaptive. Then press Fixed again, and drag the blue line up to 20.",
    watch: "Either way the three roofs come back, and so does the accuracy.",
    point: "Adaptive bounds help where a fixed bound asks for the impossible. So does a gentler fixed bound.",
    shows: ["pairs", "rule"],
  },
  lose: {
    title: "Where adaptive bounds lose",
    text: [
      "These classes are straight shelves that almost touch. Here it pays to flatten each shelf to a dot, and fixed " +
        "bounds do. Adaptive bounds let similar pairs stay apart, so the shelves keep some of their length.",
    ],
    action: "Press Fixed. Press New sample a few times, to rule out luck. Then lower the cost [C] to 0.1.",
    watch: "Among the grey bars, Fixed is nearly always ahead of Adaptive.",
    point: "Adaptive bounds lose where a whole direction should be thrown away.",
    shows: ["rule", "rivals", "sample", "C"],
    first: "scores",
  },
  "trace-difference": {
    title: "When every pair counts",
    text: [
      "Here the blue bound is zero and the cost [C] is small, so every pair violates its bound. Then M has a " +
        "formula: how the dissimilar pairs [spread|scatter], S_D, minus how the similar ones do, S_S.",
    ],
    action: "Drag the orange line up. Then raise C.",
    watch: "At first M does not change. The two tables part only when some triangles fill.",
    point: "With equal pulls, the method is a classical one, the [trace difference]. Bounds only reweight its pairs.",
    shows: ["pairs", "C"],
    first: "pairs",
  },
  verdict: {
    title: "So when do adaptive bounds help?",
    text: [
      "They help when a class is bent or scattered, so that it cannot be drawn into one spot, and the cost [C] is large.",
      "They tie on straight classes with gaps between them. They lose when a direction should be thrown away, or " +
        "when C is very small.",
    ],
    action: "Choose each set under Data. Then choose Roofs, and lower C to 0.001.",
    watch: "Compare the grey bars of Adaptive and Fixed.",
    point: "Adaptive bounds are insurance against asking for the impossible.",
    shows: ["data", "sample", "pair_rule", "C", "rivals"],
    first: "scores",
  },
};
