# conda env create -f environment.yml && conda activate seaml && make figures test VENV=
name: seaml
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9.13
  - cvxpy>=1.6
  - cyclopts>=4.0
  - filelock>=3.12
  - ipykernel>=6.29,<7
  - ipywidgets>=8.1
  - jinja2>=3.1
  - joblib>=1.5
  - jupyter_client>=8.6
  - jupyter_core>=5.7
  - matplotlib-base>=3.9
  - nbclient>=0.10
  - nbconvert-core>=7.16
  - nbformat>=5.10
  - numba>=0.60
  - numpy>=2.0
  - pandas>=2.2.2
  - papermill>=2.6
  - pillow>=10.3
  - platformdirs>=4.0
  - psutil>=6.0
  - python-calamine>=0.4
  - requests>=2.32.2
  - scikit-learn>=1.6
  - scipy>=1.15
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - traitlets>=5.14
  - urllib3>=2.0.2
  # The explorers, a cluster, and the checks
  - jupyterlab>=4.2
  - dask-core>=2024.8
  - distributed>=2024.8
  - hypothesis>=6.100
  - mypy>=1.15
  - nbval>=0.11
  - pytest>=8.3
  - pytest-xdist>=3.6
  - make
  - pip
  - pip:
      - --editable .[test]
