// What the page says about the presets, and about whatever the reader points at.
import { standingOf } from "../model/bounds_scene.js";
import { percent, short } from "./numbers.js";

export const PRESET_WORDS = {
  roofs: {
    title: "Roofs: adaptive bounds win",
    why:
      "Both directions matter here. A low [fixed] bound asks even distant similar pairs to be close, which flattens " +
      "the roofs together. Adaptive bounds spare them, and so does a higher fixed one.",
  },
  stripes: {
    title: "Stripes: a tie",
    why: "Only the direction across the stripes matters, and there are gaps between them. Both rules stretch it enough.",
  },
  shelves: {
    title: "Shelves: adaptive bounds lose",
    why:
      "The classes almost touch, so any weight on the direction along them costs accuracy. Fixed bounds discard it, " +
      "and adaptive bounds keep some of it.",
  },
  rings: {
    title: "Rings: no metric helps",
    why:
      "No direction is better than another. With random pairs, fixed bounds often do harm. [Near pairs|pair] ask only " +
      "for what is possible nearby.",
  },
  clusters: {
    title: "Clusters: both planes work",
    why:
      "The widest direction is also the noisiest. As [ρ] rises, noise costs more, and the [plane] turns away from that " +
      "direction.",
  },
  pancakes: {
    title: "Pancakes: a higher ratio, a worse plane",
    why:
      "One direction has almost no [scatter] of either kind. The [trace ratio] takes it, since it adds nothing to the " +
      "denominator, and so gives up a direction that parts the classes.",
  },
};

export const THINGS_TO_TRY = [
  {
    title: "Fixed bounds flatten the roofs.",
    tip: "Drag the blue bound, [u], up until the three classes part again.",
    address: "#bounds=fixed&morph=1",
  },
  {
    title: "Draw a rule for the shelves.",
    tip: "When it beats fixed bounds, press New sample. Does it still?",
    address: "#data=shelves&bounds=freehand",
  },
  {
    title: "Fixed bounds often harm the rings.",
    tip: "Press New sample until they do. Then choose [Near pairs|pair], which ask for less.",
    address: "#data=rings&bounds=fixed",
  },
  {
    title: "A higher ratio can be a worse plane.",
    tip: "Take [Newton steps|Newton step], and watch the accuracy.",
    address: "#view=trace_ratio&data_3d=pancakes",
  },
];

function aboutPair(scene, k) {
  const { similar, before } = scene.pairs[k];
  const { after, bounds, multipliers } = scene.solution;
  const kind = similar ? "A [similar] pair" : "A [dissimilar] pair";
  const limit = similar ? "at most" : "at least";
  const isIdle = standingOf(scene, k) === "idle";
  const pull = isIdle ? "0, so it does not pull on M" : short(multipliers[k]);
  return (
    `${kind}: [squared distance] ${short(before)} before and ${short(after[k])} after. ` +
    `Its [bound] is ${limit} ${short(bounds[k])}, and its [multiplier] is ${pull}.`
  );
}

/** On a phone the bars are out of sight, so the status line repeats the accuracy. */
export function boundsStatus(scene, { pair, point, grip }, { isOnTour, hasFinger }) {
  const { rule, euclidean } = scene.result.accuracy;
  const score = `[Accuracy|accuracy]: ${percent(rule)} learned, ${percent(euclidean)} ordinary.`;
  if (pair !== undefined) return aboutPair(scene, pair);
  if (point !== undefined) return `Point ${point + 1} and its pairs are marked. ${score}`;
  if (grip !== undefined) return `This is the [bound] for ${grip.similar ? "similar" : "dissimilar"} pairs. ${score}`;
  if (isOnTour) return score;
  if (hasFinger) return `Tap a point or a curve to pick it up, and then drag it. ${score}`;
  return "Drag a point or a curve, and the [ellipse] follows. Press any underlined word to have it explained.";
}

export function ratioStatus({ here, isAtRoot }) {
  const precise = (number) => Number(number.toPrecision(10));
  if (isAtRoot) return `[ρ] = ${precise(here.rho)} is the [root] of [f]. No plane has a higher [trace ratio].`;
  if (here.rho === 0) {
    return "Move [ρ] along [f], or take [Newton steps|Newton step] to its [root]. At ρ = 0, the plane ignores the noise.";
  }
  const meaning = here.f > 0 ? "some plane has a ratio above ρ" : "no plane reaches the ratio ρ";
  const next = `A [Newton step] leads to this plane’s ratio, ${precise(here.ratio)}.`;
  return `At [ρ] = ${precise(here.rho)}, [f] is ${short(here.f)}, so ${meaning}. ${next}`;
}
