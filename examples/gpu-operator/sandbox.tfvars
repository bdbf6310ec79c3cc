# A simulated GPU node costs nothing.
run_cuda_test = true
