// Moves the rows that switched from one cluster's sums to another's, exactly.
// A float's bits are cut into 32-bit digits, and each digit is added to a 64-bit limb. The sums
// are laid out as in kernels/sums.py, and one more limb at the end counts the rows that switched.

struct Shape {
  n_rows: u32,
  n_columns: u32,
  n_clusters: u32,
  is_double: u32,
  // How many limbs, and the power of two that the last stands for. No limbs means no weights.
  value_limbs: u32,
  value_unit: i32,
  weight_limbs: u32,
  weight_unit: i32,
}

@group(0) @binding(0) var<uniform> shape: Shape;
// The bits of each row's weighted values, then of its weight if it has one.
@group(0) @binding(1) var<storage, read> terms: array<u32>;
@group(0) @binding(2) var<storage, read> found: array<u32>;
// One more than each row's label, so that a new buffer means none.
@group(0) @binding(3) var<storage, read_write> labels: array<u32>;
@group(0) @binding(4) var<storage, read_write> sums: array<atomic<u32>>;

var<workgroup> n_switched: atomic<u32>;
// A row, and its old and new entries in `labels`.
var<workgroup> switched: array<vec3u, 128>;

// WGSL has only 32-bit atomics, but their old value shows whether they carried.
fn add(limb: u32, digit: u32, is_negative: bool) {
  if (digit == 0u) {
    return;
  }
  if (is_negative) {
    if (atomicSub(&sums[2u * limb], digit) < digit) {
      atomicSub(&sums[2u * limb + 1u], 1u);
    }
  } else if (atomicAdd(&sums[2u * limb], digit) > ~digit) {
    atomicAdd(&sums[2u * limb + 1u], 1u);
  }
}

fn cluster_size() -> u32 {
  return shape.value_limbs * shape.n_columns + shape.weight_limbs + 1u;
}

fn transfer(change: vec3u, place: u32, digit: u32, is_negative: bool) {
  add((change.z - 1u) * cluster_size() + place, digit, is_negative);
  if (change.y > 0u) {
    add((change.y - 1u) * cluster_size() + place, digit, !is_negative);
  }
}

// `last` is the place of the least limb, and each greater one lies `stride` before.
fn transfer_term(change: vec3u, term: u32, unit: i32, last: u32, stride: u32) {
  var top = terms[term];
  var exponent = (top >> 23u) & 0xffu;
  var low = (top & 0x7fffffu) | (min(exponent, 1u) << 23u);
  var high = 0u;
  var bias = 150;
  if (shape.is_double != 0u) {
    top = terms[2u * term + 1u];
    exponent = (top >> 20u) & 0x7ffu;
    low = terms[2u * term];
    high = (top & 0xfffffu) | (min(exponent, 1u) << 20u);
    bias = 1075;
  }
  if ((low | high) == 0u) {
    return;
  }
  let height = u32(i32(max(exponent, 1u)) - bias - unit);
  let shift = height % 32u;
  let place = last - height / 32u * stride;
  let is_negative = (top >> 31u) != 0u;
  // In two steps, because a shift by 32 is no shift.
  let spill = (vec2u(low, high) >> vec2u(1u)) >> vec2u(31u - shift);
  transfer(change, place, low << shift, is_negative);
  transfer(change, place - stride, (high << shift) | spill.x, is_negative);
  transfer(change, place - 2u * stride, spill.y, is_negative);
}

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) row: vec3u, @builtin(local_invocation_index) thread: u32) {
  // The standard promises a zero here, but not every driver keeps to that.
  if (thread == 0u) {
    atomicStore(&n_switched, 0u);
  }
  workgroupBarrier();
  if (row.x < shape.n_rows && found[row.x] + 1u != labels[row.x]) {
    let change = vec3u(row.x, labels[row.x], found[row.x] + 1u);
    switched[atomicAdd(&n_switched, 1u)] = change;
    labels[row.x] = change.z;
    transfer(change, cluster_size() - 1u, 1u, false);
  }
  workgroupBarrier();
  let count = atomicLoad(&n_switched);
  if (thread == 0u) {
    add(shape.n_clusters * cluster_size(), count, false);
  }
  // Neighbouring threads take neighbouring columns.
  let d = shape.n_columns;
  let width = d + min(shape.weight_limbs, 1u);
  for (var i = thread; i < count * width; i += 128u) {
    let change = switched[i / width];
    let column = i % width;
    let term = change.x * width + column;
    if (column < d) {
      transfer_term(change, term, shape.value_unit, (shape.value_limbs - 1u) * d + column, d);
    } else {
      transfer_term(change, term, shape.weight_unit, cluster_size() - 2u, 1u);
    }
  }
}
