// What each term on the page means. drawing/rich_text.js explains the marks in the text.

export const TERMS = {
  class: "The group that a point belongs to, such as a kind of flower. Each class has its own shape and colour.",
  training: "The large points. Their [classes|class] are known, and the distance is learned from them alone.",
  "held out": "The small points. They take no part in learning, so they test it fairly.",
  accuracy:
    "Each [held-out|held out] point is given the [class] that its three nearest [training] points vote for, a method " +
    "called 3-NN. Accuracy is the share that get their true class. The shading shows the vote at every place.",
  Euclidean: "Ordinary distance, as a ruler measures it. It weighs all directions alike, and learns nothing.",
  M:
    "The metric: four numbers that say how much each direction counts in the learned distance. Two points that are " +
    "x across and y up from each other have the [squared distance] ax² + 2bxy + cy², where a, b and b, c are its rows.",
  ellipse:
    "All places on it are equally far from its centre by the learned distance. Where it is narrow, a step counts for " +
    "much. If it opens into a band, steps along the band count for nothing.",
  Morph:
    "Stretches the picture until the learned distance is the one that you see. The [ellipse] then becomes a circle.",
  data:
    "The ready-made sets are synthetic, and each was designed to show one effect. New sample draws a set’s points " +
    "and its [pairs|pair] again, so that you can tell an effect from luck.",
  pair:
    "Two [training] points. The method learns from up to 200 [similar] and 200 [dissimilar] pairs. " +
    "Random pairs join any two points. Near pairs join each point to its three nearest of each kind.",
  similar: "A similar pair has two points of the same [class]. It is a blue circle, and should end up close.",
  dissimilar:
    "A dissimilar pair has points of two different [classes|class]. It is an orange triangle, and should end up " +
    "far apart.",
  "squared distance":
    "A distance times itself. The method works with these. A pair’s mark stands further right the longer the pair " +
    "was before learning, and higher the longer it is after. On the dashed line, nothing has changed.",
  bound:
    "What is asked of a pair. A [similar] pair should end at or below the blue curve, and a [dissimilar] pair at or " +
    "above the orange one.",
  violated: "A pair that ends on the wrong side of its [bound] violates it. Its mark is hollow.",
  rule:
    "A way to give each pair its [bound]. [Fixed|fixed] bounds are the same for all pairs of a kind. " +
    "[Adaptive|adaptive] bounds depend on the pair’s own distance. Freehand bounds are whatever you draw.",
  fixed:
    "One [bound], [u], for all similar pairs, and one, [l], for all dissimilar pairs. The usual choice makes 5% of " +
    "the pairs shorter than u before learning, and 95% shorter than l.",
  u: "The upper bound of the [fixed] rule: every [similar] pair should end at a [squared distance] of u or less.",
  l: "The lower bound of the [fixed] rule: every [dissimilar] pair should end at a [squared distance] of l or more.",
  adaptive:
    "A pair’s [bound] depends on its own [squared distance] D before learning. By Eq. (3) of the [SEAML] paper, a " +
    "similar pair should end at D − D^{1/N_s} / D_c or less, and a dissimilar one at D + D_c / D^{1/N_d} or more.",
  "Eq. (4)":
    "The paper’s own [adaptive] rule. A similar pair should end at D − D / D_max or less, and a dissimilar one at " +
    "D + D_max / D^{1/N_d} or more. [D] is the pair’s squared distance, and N_d is 1 / ln(D_max / (D_max − 2)).",
  D: "A pair’s [squared distance] before learning.",
  D_max:
    "The [squared distance] of the longest pair before learning. All distances are rescaled so that it has this " +
    "value. It matters because [Eq. (4)] changes with the scale.",
  D_c:
    "The main constant of the [adaptive] rule, which moves both curves. A larger D_c asks dissimilar pairs to part " +
    "further, and similar pairs to shrink less. [Eq. (4)] sets it to [D_max].",
  N_s: "A constant of the [adaptive] rule. A larger N_s asks long similar pairs to shrink less. [Eq. (4)] sets it to 1.",
  N_d: "A constant of the [adaptive] rule. A larger N_d asks long dissimilar pairs to part further.",
  C:
    "The cost of missing a [bound], which is also how hard such a pair pulls. With a large C, the method tries hard to meet the bounds. With a small C, it " +
    "would rather keep [M] small.",
  multiplier:
    "How hard a pair pulls on [M]. It is [C] if the pair’s bound is [violated], 0 if the pair has room to spare, and " +
    "in between if it lies exactly on its bound.",
  "duality gap": "A proof that the solver has finished: no [M] beats this one by more than this share of its cost.",
  SEAML:
    "Shrinkage expansion adaptive metric learning (Wang, Zuo, Zhang and Li, ECCV 2014). It finds the [M] with the " +
    "least cost: half the sum of M’s squared entries, plus [C] times the amounts by which pairs miss their bounds.",
  scatter:
    "A small table of numbers that says how far some points or pairs spread in each direction. S_D is the scatter of " +
    "the [dissimilar] pairs, and S_S that of the [similar] ones.",
  "positive part":
    "What is left when the directions with a negative weight are given none. A [squared distance] cannot be negative.",
  "trace difference":
    "A way to choose directions: take those in which the wanted [scatter] most exceeds the unwanted one. Each " +
    "[Newton step] of the [trace ratio] solves such a problem.",
  "trace ratio":
    "The [scatter] between the classes, A, divided by the scatter within them, B, as seen in one [plane]. A high ratio " +
    "means tight classes that lie far apart.",
  plane: "The points have three coordinates. A plane is a flat view of them, like a shadow on a wall.",
  ρ: "Rho: a guess at the highest [trace ratio]. It is also the price of scatter within the classes, in [f].",
  f:
    "f(ρ) is the most that any [plane] can show of A − ρB: the [scatter] between the classes, less [ρ] times that " +
    "within them. It is the sum of the two largest [eigenvalues] of A − ρB.",
  eigenvalues: "A table such as a [scatter] has a few main directions. Its eigenvalues are its sizes along them.",
  root: "The [ρ] at which [f] is zero. It is the highest [trace ratio] that any plane has.",
  "Newton step":
    "Moves [ρ] to the [trace ratio] of the present plane. A few steps reach the [root] (Ngo, Bellalij and Saad, 2010).",
  LDA: "Linear discriminant analysis, the classical way to choose a [plane]. It solves an easier problem, and may stretch its plane.",
};
