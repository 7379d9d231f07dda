"""From postcodes, towns and addresses to coordinates, by GeoNames (CC BY 4.0) and offline."""
