name: svmcrf
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - cxx-compiler # svmcrf's kernels and LIBSVM are built from source
  - pip
  - pip: # neither LIBSVM's binding nor Snakemake is on conda-forge
      - -r requirements.txt
      - -e .
