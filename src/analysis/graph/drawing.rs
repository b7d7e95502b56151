//! Where each box, arrow and label of a graph goes. The window and the SVG draw the same geometry.

use super::layers::{Edge, Layout, Size, lay_out};
use super::{Graph, Link, Vertex};
use crate::source::printable;

const MARGIN: f32 = 16.0;
const PART_GAP: f32 = 28.0;
const LONGEST_TEXT: usize = 40;
/// The width of a monospaced character, as a share of the font's size.
const CHARACTER_WIDTH: f32 = 0.6;
/// Unconnected parts are put in rows until the whole is about this many times as wide as high.
const ASPECT: f32 = 2.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frame {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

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
    /// One for each of the graph's links.
    pub arrows: Vec<Arrow>,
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

impl Frame {
    fn moved(self, by: Point) -> Self {
        Self { x: self.x + by.x, y: self.y + by.y, ..self }
    }

    fn sides(self) -> [Point; 2] {
        [self.x, self.x + self.width].map(|x| Point { x, y: self.y + self.height / 2.0 })
    }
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

    pub fn of(graph: &Graph) -> Self {
        let parts: Vec<_> = parts(graph).into_iter().map(|part| (lay_out_part(graph, &part), part)).collect();
        let area: f32 =
            parts.iter().map(|(layout, _)| (layout.size.width + PART_GAP) * (layout.size.height + PART_GAP)).sum();
        let room = parts.iter().map(|(layout, _)| layout.size.width).fold((area * ASPECT).sqrt(), f32::max);

        let boxes = vec![Frame::default(); graph.vertices.len()];
        let mut drawing = Self { boxes, arrows: vec![Arrow::default(); graph.links.len()], ..Self::default() };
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

/// The largest first.
fn parts(graph: &Graph) -> Vec<Part> {
    let mut touching = vec![Vec::new(); graph.vertices.len()];
    for (position, link) in graph.links.iter().enumerate() {
        touching[link.from].push(position);
        touching[link.to].push(position);
    }
    let mut is_seen = vec![false; graph.vertices.len()];
    let mut parts = Vec::new();
    for start in 0..graph.vertices.len() {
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

fn lay_out_part(graph: &Graph, part: &Part) -> Layout {
    let width = |text: &str, size: f32| shortened(text).chars().count() as f32 * size * CHARACTER_WIDTH;
    let size = |vertex: &Vertex| {
        let text = width(&vertex.name, Drawing::NAME_SIZE).max(width(&vertex.caption(), Drawing::CAPTION_SIZE));
        Size { width: text + 2.0 * Drawing::PADDING, height: Drawing::BOX_HEIGHT }
    };
    let local = |vertex: usize| part.vertices.partition_point(|&other| other < vertex);
    // The line runs through the middle of its slot, with the label in the upper half.
    let label =
        |link: &Link| Size { width: width(&link.label(), Drawing::CAPTION_SIZE), height: 2.0 * Drawing::LABEL_HEIGHT };
    let edge = |link: &Link| Edge { from: local(link.from), to: local(link.to), label: label(link) };
    let boxes: Vec<_> = part.vertices.iter().map(|&vertex| size(&graph.vertices[vertex])).collect();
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
