"""Hot loops of seeding and refinement."""
