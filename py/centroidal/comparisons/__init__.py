"""Four methods to hold against k-means, for data whose groups are not round."""
