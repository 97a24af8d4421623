# All that Seam needs, without root, but for Kokkos. docs/install.md has the steps.
name: seam
channels: [conda-forge, nodefaults]
dependencies:
  - cxx-compiler
  - c-compiler
  - cmake>=3.25
  - make
  - pkg-config
  - hdf5=*=nompi*
  - tomlplusplus
  - cli11
  - fmt
  - nlohmann_json
  - muparser
  - libpng
  - zlib
  - openmpi
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-nvtx-dev
  - nccl
