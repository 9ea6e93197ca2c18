// Python code that computes what is on the screen.
import { range } from "../model/algebra.js";

const LINE_LENGTH = 100;

/** JSON's numbers, lists and strings are Python's too, so a name from a user's file stays a string. */
function literal(value) {
  if (value === null) return "None";
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  return JSON.stringify(value);
}

/** A list of short rows, wrapped into lines. */
function arrayOf(rows) {
  const entries = rows.map((row) => `${literal(row)},`);
  const longest = Math.max(...entries.map((entry) => entry.length));
  const perLine = Math.floor(LINE_LENGTH / (longest + 1));
  const lines = range(Math.ceil(entries.length / perLine)).map((k) => entries.slice(k * perLine, (k + 1) * perLine));
  return ["np.array([", ...lines.map((line) => `    ${line.join(" ")}`), "])"].join("\n");
}

function namesOf(columns, classes) {
  const lines = [];
  if (columns) lines.push(`column_names = ${literal(columns)}\n`);
  if (classes) lines.push(`class_names = ${literal(classes)}\n`);
  return lines.join("");
}

const RULE_CLASSES = {
  adaptive: { name: "AdaptiveBounds", parameters: ["D_c", "N_s", "N_d"] },
  fixed: { name: "FixedBounds", parameters: ["upper", "lower"] },
  freehand: { name: "DrawnBounds", parameters: ["upper_curve", "lower_curve"] },
};

function boundsCode(state, { result }) {
  const { name, parameters } = RULE_CLASSES[state.bounds];
  const given = parameters.map((parameter) => `    ${parameter}=${literal(state[parameter])},`);
  return `# Learns the metric M that the playground showed, from the same points, pairs and bound rule.
import numpy as np

from seaml_lib import SEAML, ${name}, solve_seaml

rule = ${name}(
${given.join("\n")}
)
# A rule depends on the scale of the distances, so it travels with its D_max.
D_MAX = ${state.d_max}

# Optional: Table 2 of the SEAML paper compares methods by their accuracy on real data sets.
# To add this rule to that comparison, save this code as my_rule.py, and run this in its folder:
#     seaml run table2 -p datasets wine,iris -p runs 5 -p extra_methods Mine=my_rule:learner
# That command scales the data itself. On each split, the learner draws its own pairs and chooses C.
learner = SEAML(bounds=rule, d_max=D_MAX, standardize=False)

# The training points as the picture shows them (x, y, class), and the pairs that were drawn from them.
${namesOf(state.column_names, state.class_names)}points = ${arrayOf(result.points)}
pairs = ${arrayOf(result.pairs)}

first, second = points[pairs[:, 0]], points[pairs[:, 1]]
similar = first[:, 2] == second[:, 2]
differences = first[:, :2] - second[:, :2]
differences *= np.sqrt(D_MAX / (differences**2).sum(axis=1).max())
M = solve_seaml(differences, similar, C=${state.C}, bounds=rule, tol=1e-13).metric

if __name__ == "__main__":
    print(M)
`;
}

function ratioCode(state, { result }) {
  return `import numpy as np

from seaml_lib import solve_trace_ratio

# The training points, as (x, y, z, class).
${namesOf(state.column_names_3d, state.class_names_3d)}points = ${arrayOf(result.points)}

X, y = points[:, :3], points[:, 3]
class_means = np.array([X[y == label].mean(axis=0) for label in y])
A = np.cov(class_means.T, bias=True)
B = np.cov((X - class_means).T, bias=True)

# The plane on the screen is spanned by the top two eigenvectors of A - rho B.
rho = ${result.rho}
W = np.linalg.eigh(A - rho * B)[1][:, -2:]
M = W @ W.T
ratio = np.trace(W.T @ A @ W) / np.trace(W.T @ B @ W)
root = solve_trace_ratio(A, B, 2).rho

if __name__ == "__main__":
    print(f"This plane's trace ratio is {ratio:.6g}, and the highest is {root:.6g}.")
`;
}

/** A program that leaves the metric of a solved scene in `M`. */
export function asPython(state, scene) {
  return state.view === "bounds" ? boundsCode(state, scene) : ratioCode(state, scene);
}
