// Finds each row's nearest centre where float32 is sure of it, and lists the other rows.
// A workgroup takes 128 rows against 128 centres at a time, and each thread 8 against 8.

struct Shape {
  n_rows: u32,
  n_columns: u32,
  n_panels: u32,
  scale: f32,
  // Times the squared lengths of a row and of its best centre, more than rounding can do to a lead.
  rounding: f32,
}

struct Ties {
  count: atomic<u32>,
  rows: array<u32>,
}

// For four rows: the best two scores so far, and the centre with the best.
struct Lead {
  best: vec4f,
  second: vec4f,
  label: vec4u,
}

@group(0) @binding(0) var<uniform> shape: Shape;
@group(0) @binding(1) var<storage, read> rows: array<f32>;
@group(0) @binding(2) var<storage, read> origin: array<f32>;
// -2 times the centres: [panel][column, up to a multiple of DEPTH][128 centres].
@group(0) @binding(3) var<storage, read> panels: array<vec4f>;
// The centres' squared lengths, short by what rounding can add to a score.
@group(0) @binding(4) var<storage, read> lengths: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> found: array<u32>;
@group(0) @binding(6) var<storage, read_write> ties: Ties;

const DEPTH = 8u;
const NOTHING = 3e38;
// A greater score may stand in for that of a centre too far out for float32.
const FAR = 1e33;
// Covers values that the device flushes to zero.
const FLOOR = 1e-12;

var<workgroup> row_tile: array<vec4f, 256>;
var<workgroup> center_tile: array<vec4f, 256>;
var<workgroup> leads: array<Lead, 32>;

fn shifted(row: u32, column: u32) -> f32 {
  if (row >= shape.n_rows || column >= shape.n_columns) {
    return 0.0;
  }
  return (rows[row * shape.n_columns + column] - origin[column]) * shape.scale;
}

fn add_products(sums: mat4x4f, values: vec4f, centers: vec4f) -> mat4x4f {
  return mat4x4f(
    fma(values, centers.xxxx, sums[0]),
    fma(values, centers.yyyy, sums[1]),
    fma(values, centers.zzzz, sums[2]),
    fma(values, centers.wwww, sums[3]),
  );
}

fn challenge(lead: Lead, score: vec4f, label: vec4u) -> Lead {
  let second = min(lead.second, max(lead.best, score));
  return Lead(min(lead.best, score), second, select(lead.label, label, score < lead.best));
}

fn challenge_four(given: Lead, products: mat4x4f, quad: u32) -> Lead {
  let squares = lengths[quad];
  var lead = challenge(given, products[0] + squares.x, vec4u(4u * quad));
  lead = challenge(lead, products[1] + squares.y, vec4u(4u * quad + 1u));
  lead = challenge(lead, products[2] + squares.z, vec4u(4u * quad + 2u));
  return challenge(lead, products[3] + squares.w, vec4u(4u * quad + 3u));
}

fn merge(own: Lead, other: Lead) -> Lead {
  let lead = challenge(own, other.best, other.label);
  return Lead(lead.best, min(lead.second, other.second), lead.label);
}

fn decide(row: u32, best: f32, second: f32, label: u32) {
  var squares = lengths[label / 4u][label % 4u];
  for (var column = 0u; column < shape.n_columns; column++) {
    let value = shifted(row, column);
    squares = fma(value, value, squares);
  }
  found[row] = label;
  if (best > FAR || second - best <= shape.rounding * squares + FLOOR) {
    ties.rows[atomicAdd(&ties.count, 1u)] = row;
  }
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let across = thread % 16u;
  let down = thread / 16u;
  let steps = (shape.n_columns + DEPTH - 1u) / DEPTH;
  let fetched = group.x * 128u + thread / DEPTH * 4u;
  var upper = Lead(vec4f(NOTHING), vec4f(NOTHING), vec4u());
  var lower = upper;

  for (var panel = 0u; panel < shape.n_panels; panel++) {
    var upper_left = mat4x4f();
    var upper_right = mat4x4f();
    var lower_left = mat4x4f();
    var lower_right = mat4x4f();
    for (var step = 0u; step < steps; step++) {
      let column = step * DEPTH + thread % DEPTH;
      row_tile[thread] = vec4f(
        shifted(fetched, column),
        shifted(fetched + 1u, column),
        shifted(fetched + 2u, column),
        shifted(fetched + 3u, column),
      );
      center_tile[thread] = panels[(panel * steps + step) * 256u + thread];
      workgroupBarrier();
      for (var i = 0u; i < DEPTH; i++) {
        let above = row_tile[down * DEPTH + i];
        let below = row_tile[(down + 16u) * DEPTH + i];
        let left = center_tile[i * 32u + across];
        let right = center_tile[i * 32u + 16u + across];
        upper_left = add_products(upper_left, above, left);
        upper_right = add_products(upper_right, above, right);
        lower_left = add_products(lower_left, below, left);
        lower_right = add_products(lower_right, below, right);
      }
      workgroupBarrier();
    }
    let quad = panel * 32u + across;
    upper = challenge_four(challenge_four(upper, upper_left, quad), upper_right, quad + 16u);
    lower = challenge_four(challenge_four(lower, lower_left, quad), lower_right, quad + 16u);
  }

  // The sixteen threads that share rows take turns to merge their leads.
  for (var turn = 0u; turn < 16u; turn++) {
    if (across == turn) {
      if (turn > 0u) {
        upper = merge(upper, leads[down]);
        lower = merge(lower, leads[down + 16u]);
      }
      leads[down] = upper;
      leads[down + 16u] = lower;
    }
    workgroupBarrier();
  }
  let row = group.x * 128u + thread;
  if (thread < 128u && row < shape.n_rows) {
    let lead = leads[thread / 4u];
    let lane = thread % 4u;
    decide(row, lead.best[lane], lead.second[lane], lead.label[lane]);
  }
}
