#!/usr/bin/env bash
# Install the base package into a new environment and use it as a user would: outside the checkout,
# without activating the environment. Usage: tools/check_install.sh wheel|git [table2 NOTEBOOK ...]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset SEAML_DATA PYTHONPATH VIRTUAL_ENV
export SEAML_CACHE=$work/cache

"${PYTHON:-python3}" -m venv env
case "${1:-}" in
    wheel)
        env/bin/python -m pip wheel --quiet --no-deps --wheel-dir dist "$root"
        package=$(echo dist/*.whl)
        ;;
    git) package=git+file://$root ;;
    *) echo "Usage: $0 wheel|git" >&2 && exit 2 ;;
esac
env/bin/python -m pip install --quiet --constraint "$root/constraints.txt" "$package"

env/bin/seaml reproduce --offline "${@:2}"
for file in index.html table2.csv table2.md table2.tex; do test -s "figures/quick/$file"; done
# Without data or a network, the long experiments give the committed tables.
for name in table{2,3,4,5} fig{2,4} fig5/fig5_summary trace_ratio_recognition/trace_ratio_recognition findings; do
    if [ -e "figures/quick/$name.csv" ] || [ $# = 1 ]; then cmp "figures/quick/$name.csv" "$root/figures/$name.csv"; fi
done
env/bin/seaml list >shipped
for notebook in "$root"/notebooks/*/*.ipynb; do
    grep -q "^  $(basename "$notebook" .ipynb): " shipped
done

env/bin/python -c 'from sklearn.datasets import load_wine; load_wine(as_frame=True).frame.to_csv("my wines.csv", index=False)'
env/bin/seaml compare "my wines.csv" --label target --out compared
env/bin/seaml transform compared/model.npz "my wines.csv" --out embedded.csv
test -s embedded.csv
test -s compared/report.html
echo "The $1 install works."
