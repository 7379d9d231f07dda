"""The tools that renew the packed places and postcodes."""
