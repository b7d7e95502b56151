//! Vertices of one kind that have the same links are drawn as a stack: a grid of boxes that share their arrows.

use rustc_hash::FxHashMap;

use super::Graph;

const SMALLEST_STACK: usize = 3;

/// The members of each stack, in order. Vertices without links are not stacked.
pub(super) fn stacks(graph: &Graph) -> Vec<Vec<usize>> {
    let mut links = vec![Vec::new(); graph.vertices.len()];
    for link in &graph.links {
        links[link.from].push((link.to, true, link.is_selector, link.label()));
        links[link.to].push((link.from, false, link.is_selector, link.label()));
    }
    let mut alike: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (position, mut links) in links.into_iter().enumerate().filter(|(_, links)| !links.is_empty()) {
        links.sort();
        alike.entry((&graph.vertices[position].kind, links)).or_default().push(position);
    }
    let mut stacks: Vec<_> = alike.into_values().filter(|members| members.len() >= SMALLEST_STACK).collect();
    stacks.sort();
    stacks
}
