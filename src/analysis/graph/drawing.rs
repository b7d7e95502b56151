//! Where each box, arrow and label of a graph goes. The window and the SVG both draw from it.

use super::geometry::{Frame, Point, Size};
use super::layers::{Edge, Layout, lay_out};
use super::stacks::stacks;
use super::{Graph, Link, Vertex};
use crate::source::printable;

const MARGIN: f32 = 16.0;
const PART_GAP: f32 = 28.0;
/// Around and between the boxes of a stack.
const STACK_GAP: f32 = 6.0;
/// A stack is about this many times as wide as high, like the tab that shows it.
const STACK_ASPECT: f32 = 3.5;
const LONGEST_TEXT: usize = 40;
/// The width of a monospaced character, as a share of the font's size.
const CHARACTER_WIDTH: f32 = 0.6;
/// Unconnected parts are put in rows until the whole is about this many times as wide as high.
const ASPECT: f32 = 2.5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrow {
    /// Cubic Bézier curves from tail to head, each starting where the last one ends.
    pub curves: Vec<[Point; 4]>,
    pub head: [Point; 3],
    /// Just above the line.
    pub label: Frame,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    pub width: f32,
    pub height: f32,
    /// One for each of the graph's vertices.
    pub boxes: Vec<Frame>,
    /// One for each of the graph's links. Those that a stack's first member draws for the others have no curves.
    pub arrows: Vec<Arrow>,
    /// The outline of each stack.
    pub stacks: Vec<Frame>,
    /// For each vertex, the first member of its stack, or else itself.
    pub leaders: Vec<usize>,
}

/// One line of at most [`LONGEST_TEXT`] characters. The middle goes, since names tend to differ at their ends.
pub fn shortened(text: &str) -> String {
    let characters: Vec<_> = printable(text).replace(['\n', '\t'], " ").chars().collect();
    if characters.len() <= LONGEST_TEXT {
        return characters.into_iter().collect();
    }
    let (start, end) = (&characters[..LONGEST_TEXT / 2 - 1], &characters[characters.len() - LONGEST_TEXT / 2..]);
    start.iter().chain(&['…']).chain(end).collect()
}

/// A connected part of a graph, as positions in its vertices and links.
#[derive(Default)]
struct Part {
    vertices: Vec<usize>,
    links: Vec<usize>,
}

impl Drawing {
    pub const NAME_SIZE: f32 = 12.0;
    pub const CAPTION_SIZE: f32 = 10.5;
    pub const PADDING: f32 = 10.0;
    /// How far below a box's top the middles of its two lines are.
    pub const CAPTION_OFFSET: f32 = 13.0;
    pub const NAME_OFFSET: f32 = 28.0;
    const BOX_HEIGHT: f32 = 42.0;
    const LABEL_HEIGHT: f32 = 14.0;

    /// With an arrow for every link.
    pub fn of(graph: &Graph) -> Self {
        Self::laid_out(graph, &box_sizes(graph), (0..graph.vertices.len()).collect())
    }

    /// With alike vertices in stacks, for where there is little room.
    pub fn compact(graph: &Graph) -> Self {
        let (mut sizes, mut leaders) = (box_sizes(graph), Vec::from_iter(0..graph.vertices.len()));
        let grids: Vec<_> = stacks(graph).into_iter().map(|members| Grid::new(members, &sizes)).collect();
        for grid in &grids {
            sizes[grid.members[0]] = grid.size();
            for &member in &grid.members {
                leaders[member] = grid.members[0];
            }
        }
        let mut drawing = Self::laid_out(graph, &sizes, leaders);
        for grid in &grids {
            let outline = drawing.boxes[grid.members[0]];
            drawing.stacks.push(outline);
            for (index, &member) in grid.members.iter().enumerate() {
                drawing.boxes[member] = grid.cell(outline, index);
            }
        }
        drawing
    }

    /// Only the vertices that are their own leaders get a place.
    fn laid_out(graph: &Graph, sizes: &[Size], leaders: Vec<usize>) -> Self {
        let parts = parts(graph, |vertex| leaders[vertex] == vertex);
        let parts: Vec<_> = parts.into_iter().map(|part| (lay_out_part(graph, sizes, &part), part)).collect();
        let area: f32 =
            parts.iter().map(|(layout, _)| (layout.size.width + PART_GAP) * (layout.size.height + PART_GAP)).sum();
        let room = parts.iter().map(|(layout, _)| layout.size.width).fold((area * ASPECT).sqrt(), f32::max);

        let boxes = vec![Frame::default(); graph.vertices.len()];
        let mut drawing = Self { boxes, arrows: vec![Arrow::default(); graph.links.len()], leaders, ..Self::default() };
        let mut corner = Point { x: MARGIN, y: MARGIN };
        for (layout, part) in &parts {
            if corner.x > MARGIN && corner.x - MARGIN + layout.size.width > room {
                corner = Point { x: MARGIN, y: drawing.height - MARGIN + PART_GAP };
            }
            drawing.place(graph, part, layout, corner);
            corner.x += layout.size.width + PART_GAP;
        }
        drawing
    }

    fn place(&mut self, graph: &Graph, part: &Part, layout: &Layout, corner: Point) {
        for (&vertex, frame) in part.vertices.iter().zip(&layout.boxes) {
            self.boxes[vertex] = frame.moved(corner);
        }
        for (&link, route) in part.links.iter().zip(&layout.routes) {
            let route: Vec<_> = route.iter().map(|frame| frame.moved(corner)).collect();
            self.arrows[link] = arrow(self.boxes[graph.links[link].from], &route, self.boxes[graph.links[link].to]);
        }
        self.width = self.width.max(corner.x + layout.size.width + MARGIN);
        self.height = self.height.max(corner.y + layout.size.height + MARGIN);
    }
}

/// The boxes of a stack, in rows.
struct Grid {
    members: Vec<usize>,
    columns: usize,
    /// That of the widest box.
    cell_width: f32,
}

impl Grid {
    fn new(members: Vec<usize>, sizes: &[Size]) -> Self {
        let cell_width = members.iter().map(|&member| sizes[member].width).fold(0.0, f32::max);
        let rows = (members.len() as f32 * cell_width / (Drawing::BOX_HEIGHT * STACK_ASPECT)).sqrt().ceil();
        Self { columns: members.len().div_ceil((rows as usize).max(1)), members, cell_width }
    }

    fn size(&self) -> Size {
        let rows = self.members.len().div_ceil(self.columns);
        let extent = |cells: usize, cell: f32| cells as f32 * (cell + STACK_GAP) + STACK_GAP;
        Size { width: extent(self.columns, self.cell_width), height: extent(rows, Drawing::BOX_HEIGHT) }
    }

    /// The outline may be wider than was asked for, and the boxes widen to fill it.
    fn cell(&self, outline: Frame, index: usize) -> Frame {
        let step = (outline.width - STACK_GAP) / self.columns as f32;
        Frame {
            x: outline.x + STACK_GAP + (index % self.columns) as f32 * step,
            y: outline.y + STACK_GAP + (index / self.columns) as f32 * (Drawing::BOX_HEIGHT + STACK_GAP),
            width: step - STACK_GAP,
            height: Drawing::BOX_HEIGHT,
        }
    }
}

/// The connected parts among the vertices that `is_placed` accepts, largest first.
fn parts(graph: &Graph, is_placed: impl Fn(usize) -> bool) -> Vec<Part> {
    let mut touching = vec![Vec::new(); graph.vertices.len()];
    for (position, link) in
        graph.links.iter().enumerate().filter(|(_, link)| is_placed(link.from) && is_placed(link.to))
    {
        touching[link.from].push(position);
        touching[link.to].push(position);
    }
    let mut is_seen = vec![false; graph.vertices.len()];
    let mut parts = Vec::new();
    for start in (0..graph.vertices.len()).filter(|&vertex| is_placed(vertex)) {
        let (mut part, mut pending) = (Part::default(), vec![start]);
        while let Some(vertex) = pending.pop() {
            if !std::mem::replace(&mut is_seen[vertex], true) {
                part.vertices.push(vertex);
                part.links.extend(touching[vertex].iter().filter(|&&link| graph.links[link].from == vertex));
                pending
                    .extend(touching[vertex].iter().flat_map(|&link| [graph.links[link].from, graph.links[link].to]));
            }
        }
        part.vertices.sort_unstable();
        parts.extend((!part.vertices.is_empty()).then_some(part));
    }
    parts.sort_by_key(|part| std::cmp::Reverse(part.vertices.len()));
    parts
}

fn width(text: &str, font_size: f32) -> f32 {
    shortened(text).chars().count() as f32 * font_size * CHARACTER_WIDTH
}

fn box_sizes(graph: &Graph) -> Vec<Size> {
    let size = |vertex: &Vertex| {
        let text = width(&vertex.name, Drawing::NAME_SIZE).max(width(&vertex.caption(), Drawing::CAPTION_SIZE));
        Size { width: text + 2.0 * Drawing::PADDING, height: Drawing::BOX_HEIGHT }
    };
    graph.vertices.iter().map(size).collect()
}

fn lay_out_part(graph: &Graph, sizes: &[Size], part: &Part) -> Layout {
    let local = |vertex: usize| part.vertices.partition_point(|&other| other < vertex);
    // The line runs through the middle of its slot, with the label in the upper half.
    let label =
        |link: &Link| Size { width: width(&link.label(), Drawing::CAPTION_SIZE), height: 2.0 * Drawing::LABEL_HEIGHT };
    let edge = |link: &Link| Edge { from: local(link.from), to: local(link.to), label: label(link) };
    let boxes: Vec<_> = part.vertices.iter().map(|&vertex| sizes[vertex]).collect();
    lay_out(&boxes, &part.links.iter().map(|&link| edge(&graph.links[link])).collect::<Vec<_>>())
}

fn arrow(from: Frame, route: &[Frame], to: Frame) -> Arrow {
    const HEAD: f32 = 7.0;
    let is_forward = from.x < to.x;
    let (left, right) = if is_forward { (from, to) } else { (to, from) };
    let crossings = route.iter().flat_map(|frame| frame.sides());
    let mut points: Vec<_> = [left.sides()[1]].into_iter().chain(crossings).chain([right.sides()[0]]).collect();
    if !is_forward {
        // Off the middle, or it could not be told from an arrow that runs the other way between the same boxes.
        let last = points.len() - 1;
        for (end, next) in [(0, 1), (last, last - 1)] {
            points[end].y += (Drawing::BOX_HEIGHT / 3.5).copysign(points[next].y - points[end].y);
        }
        points.reverse();
    }
    let tip = points.pop().unwrap_or_default();
    let neck = Point { x: if is_forward { tip.x - HEAD } else { tip.x + HEAD }, ..tip };
    points.push(neck);
    let curve = |pair: &[Point]| {
        let x = f32::midpoint(pair[0].x, pair[1].x);
        [pair[0], Point { x, ..pair[0] }, Point { x, ..pair[1] }, pair[1]]
    };
    Arrow {
        curves: points.windows(2).map(curve).collect(),
        head: [tip, Point { y: tip.y + HEAD / 2.0, ..neck }, Point { y: tip.y - HEAD / 2.0, ..neck }],
        label: Frame { height: Drawing::LABEL_HEIGHT - 3.0, ..route.first().copied().unwrap_or_default() },
    }
}
