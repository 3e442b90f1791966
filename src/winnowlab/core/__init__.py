"""What every other package needs: errors, seeds, threads, kernels and the shape of a method."""
