"""FactoMineR's PCA, CA, MCA and FAMD, each as one SVD of a matrix that is written out."""
