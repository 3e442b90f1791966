"""What logistic and ridge regression share."""
