//! A layered layout of one connected graph, running from left to right.
//!
//! Boxes stand in every other column. An edge takes a slot of its own in each column that it crosses, and its label
//! takes the first of them, so nothing can overlap.

use super::geometry::{Frame, Size};

const COLUMN_GAP: f32 = 30.0;
const ROW_GAP: f32 = 10.0;
const SWEEPS: usize = 6;

pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: Size,
}

pub(super) struct Layout {
    pub size: Size,
    pub boxes: Vec<Frame>,
    /// For each edge, its slots from left to right, each as wide as its column.
    pub routes: Vec<Vec<Frame>>,
}

#[derive(Default)]
struct Slot {
    size: Size,
    column: usize,
    /// Its neighbours in the column to the left, and in that to the right.
    neighbours: [Vec<usize>; 2],
    centre: f32,
}

pub(super) fn lay_out(boxes: &[Size], edges: &[Edge]) -> Layout {
    let ranks = ranks(boxes.len(), edges);
    let mut slots: Vec<_> =
        boxes.iter().zip(&ranks).map(|(&size, rank)| Slot { size, column: 2 * rank, ..Slot::default() }).collect();
    let routes: Vec<_> = edges.iter().map(|edge| add_route(&mut slots, edge)).collect();

    let mut columns = vec![Vec::new(); slots.iter().map(|slot| slot.column + 1).max().unwrap_or(0)];
    for (position, slot) in slots.iter().enumerate() {
        columns[slot.column].push(position);
    }
    arrange(&mut slots, &mut columns);

    let (size, frames) = frames(&slots, &columns);
    let routes = routes.into_iter().map(|route| frames[route].to_vec()).collect();
    Layout { size, boxes: frames[..boxes.len()].to_vec(), routes }
}

/// The layer of each vertex: after all that point to it, except along an edge that closes a cycle.
fn ranks(count: usize, edges: &[Edge]) -> Vec<usize> {
    let mut successors = vec![Vec::new(); count];
    edges.iter().for_each(|edge| successors[edge.from].push(edge.to));
    let order = topological_order(&successors);
    let mut place = vec![0; count];
    order.iter().enumerate().for_each(|(position, &vertex)| place[vertex] = position);

    let mut later = vec![Vec::new(); count];
    for edge in edges {
        let (first, second) =
            if place[edge.from] < place[edge.to] { (edge.from, edge.to) } else { (edge.to, edge.from) };
        later[first].push(second);
    }
    let mut ranks = vec![0; count];
    for &vertex in &order {
        later[vertex].iter().for_each(|&next| ranks[next] = ranks[next].max(ranks[vertex] + 1));
    }
    // A vertex with room to move goes next to what it points at, which shortens its edges.
    for &vertex in order.iter().rev() {
        ranks[vertex] = later[vertex].iter().map(|&next| ranks[next] - 1).min().unwrap_or(ranks[vertex]);
    }
    ranks
}

/// The reverse of the order in which a depth-first search finishes.
fn topological_order(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut is_seen = vec![false; successors.len()];
    let mut finished = Vec::with_capacity(successors.len());
    for start in 0..successors.len() {
        let mut stack = Vec::new();
        if !std::mem::replace(&mut is_seen[start], true) {
            stack.push((start, successors[start].iter()));
        }
        while let Some((vertex, unvisited)) = stack.last_mut() {
            match unvisited.find(|&&next| !std::mem::replace(&mut is_seen[next], true)) {
                Some(&next) => stack.push((next, successors[next].iter())),
                None => {
                    finished.push(*vertex);
                    stack.pop();
                }
            }
        }
    }
    finished.reverse();
    finished
}

fn add_route(slots: &mut Vec<Slot>, edge: &Edge) -> std::ops::Range<usize> {
    let is_forward = slots[edge.from].column < slots[edge.to].column;
    let (left, right) = if is_forward { (edge.from, edge.to) } else { (edge.to, edge.from) };
    let first = slots.len();
    for column in slots[left].column + 1..slots[right].column {
        let size = if slots.len() == first { edge.label } else { Size::default() };
        slots.push(Slot { size, column, ..Slot::default() });
    }
    let route = first..slots.len();
    let chain: Vec<_> = [left].into_iter().chain(route.clone()).chain([right]).collect();
    for pair in chain.windows(2) {
        slots[pair[0]].neighbours[1].push(pair[1]);
        slots[pair[1]].neighbours[0].push(pair[0]);
    }
    route
}

/// The barycentre method: sweeps left and right, moving each slot to the mean of its neighbours in the last column.
fn arrange(slots: &mut [Slot], columns: &mut [Vec<usize>]) {
    for column in columns.iter_mut() {
        place_column(slots, column, |_| 0.0);
    }
    for sweep in 0..=SWEEPS {
        let side = sweep % 2;
        for step in 0..columns.len() {
            let at = if side == 0 { step } else { columns.len() - 1 - step };
            move_towards_neighbours(slots, &mut columns[at], side..side + 1);
        }
    }
    // Last, boxes are centred on what they point at, and the labels between the boxes.
    for column in columns.iter_mut().step_by(2).rev() {
        move_towards_neighbours(slots, column, 0..2);
    }
}

fn move_towards_neighbours(slots: &mut [Slot], column: &mut [usize], sides: std::ops::Range<usize>) {
    let target = |&slot: &usize| {
        let neighbours = slots[slot].neighbours[sides.clone()].iter().flatten();
        let (sum, count) = neighbours.fold((0.0, 0.0), |(sum, count), &other| (sum + slots[other].centre, count + 1.0));
        (if count > 0.0 { sum / count } else { slots[slot].centre }, slot)
    };
    let mut targets: Vec<_> = column.iter().map(target).collect();
    targets.sort_by(|a, b| a.0.total_cmp(&b.0));
    column.iter_mut().zip(&targets).for_each(|(slot, target)| *slot = target.1);
    place_column(slots, column, |position| targets[position].0);
}

/// Puts a column's slots as near to their target heights as they can be without touching. Those that collide move
/// together.
fn place_column(slots: &mut [Slot], column: &[usize], target: impl Fn(usize) -> f32) {
    let mut offsets = Vec::with_capacity(column.len());
    let mut stacked = 0.0;
    // Each run is the sum of its members' targets for the top of the stack, and their number.
    let mut runs: Vec<(f32, usize)> = Vec::new();
    for (position, &slot) in column.iter().enumerate() {
        let height = slots[slot].size.height;
        offsets.push(stacked + height / 2.0);
        stacked += height + ROW_GAP;
        let mut run = (target(position) - offsets[position], 1);
        while let Some(above) = runs.pop_if(|above| above.0 / above.1 as f32 > run.0 / run.1 as f32) {
            run = (run.0 + above.0, run.1 + above.1);
        }
        runs.push(run);
    }
    let tops = runs.iter().flat_map(|&(sum, count)| std::iter::repeat_n(sum / count as f32, count));
    for ((&slot, offset), top) in column.iter().zip(offsets).zip(tops) {
        slots[slot].centre = top + offset;
    }
}

fn frames(slots: &[Slot], columns: &[Vec<usize>]) -> (Size, Vec<Frame>) {
    let top = slots.iter().map(|slot| slot.centre - slot.size.height / 2.0).fold(f32::MAX, f32::min);
    let bottom = slots.iter().map(|slot| slot.centre + slot.size.height / 2.0).fold(f32::MIN, f32::max);
    let mut frames = vec![Frame::default(); slots.len()];
    let mut x = 0.0;
    for column in columns {
        let width = column.iter().map(|&slot| slots[slot].size.width).fold(0.0, f32::max);
        for &slot in column {
            let height = slots[slot].size.height;
            frames[slot] = Frame { x, y: slots[slot].centre - height / 2.0 - top, width, height };
        }
        x += width + COLUMN_GAP;
    }
    (Size { width: x - COLUMN_GAP, height: bottom - top }, frames)
}
