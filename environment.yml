# conda env create -f environment.yml && conda activate nmslab && nmslab start
name: nmslab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - anywidget>=0.11,<0.12
  - ipython>=8.20,<10
  - ipywidgets>=8.1,<9
  - jinja2>=3.1,<4
  - jupyter_server>=2.20,<3
  - jupyterlab>=4.4.10,<5
  - matplotlib-base>=3.9,<4
  - msgspec>=0.19,<1
  - nbformat>=5.10.4,<6
  - numpy>=2.0,<3
  - pillow>=11,<13
  - platformdirs>=4,<5
  - psutil>=6,<8
  - pyyaml>=6,<7
  - scipy>=1.13,<2
  - traitlets>=5.14,<6
  - voila>=0.5.8,<0.6
  - pip
  - pip:
      - -e .
