"""Plans with a service level: a share of the demand within reach, or as much as can be."""
