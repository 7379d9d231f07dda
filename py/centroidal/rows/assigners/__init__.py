"""Ways to find each row's nearest centre. All give the labels of direct float64 distances."""
