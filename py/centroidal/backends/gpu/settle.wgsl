// Writes the labels that the processor chose for rows near a tie.

struct Verdicts {
  count: u32,
  rows_and_labels: array<u32>,
}

@group(0) @binding(0) var<storage, read> verdicts: Verdicts;
@group(0) @binding(1) var<storage, read_write> found: array<u32>;

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) place: vec3u) {
  if (place.x < verdicts.count) {
    found[verdicts.rows_and_labels[2u * place.x]] = verdicts.rows_and_labels[2u * place.x + 1u];
  }
}
