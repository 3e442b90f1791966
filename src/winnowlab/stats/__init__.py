"""Statistics for comparing methods: plain functions of arrays."""
