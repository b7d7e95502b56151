//! Who refers to whom and who selects whose pods, as a graph that can be drawn or exported.
//!
//! A `Graph` has a vertex for each object, and for each thing that is named but absent. Its size is linear in the
//! input: a selector that matches many workloads links to one vertex that stands for them. A `Drawing` gives a graph
//! its geometry, in which no box or label overlaps another.

mod before;
mod collect;
mod drawing;
mod geometry;
mod layers;
mod mermaid;
mod stacks;
mod svg;

use smol_str::SmolStr;

pub use before::before_rewrites;
pub use drawing::{Arrow, Drawing, shortened};
pub use geometry::{Frame, Point};

use crate::discover::ObjectIndex;
use crate::source::printable;
use crate::yaml::FieldPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// The objects within two links of this one, following links forwards or backwards.
    Around(ObjectIndex),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    pub vertices: Vec<Vertex>,
    pub links: Vec<Link>,
    /// How many objects did not fit the limit.
    pub left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Vertex {
    pub kind: SmolStr,
    pub namespace: Option<SmolStr>,
    pub name: SmolStr,
    pub standing: Presence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Presence {
    Present(ObjectIndex),
    /// Not in the files, and not expected there.
    Elsewhere,
    Missing,
    /// The pods of this many workloads, which a selector matches.
    Group(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    /// Positions in [`Graph::vertices`].
    pub from: usize,
    pub to: usize,
    pub health: Health,
    pub is_selector: bool,
    /// The fields that make the link: those of `from` or, from a group, of a selector. There is at least one.
    pub paths: Vec<FieldPath>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Health {
    Sound,
    /// From a `possible` site.
    Possible,
    Dangling,
    /// Broken by a rewrite that the deploy tool did not carry through.
    Missed,
}

impl Vertex {
    pub fn object(&self) -> Option<ObjectIndex> {
        match self.standing {
            Presence::Present(index) => Some(index),
            Presence::Elsewhere | Presence::Missing | Presence::Group(_) => None,
        }
    }

    pub fn title(&self) -> String {
        format!("{} {}", self.kind, self.name)
    }

    /// The line above the name. It says in words what the drawing says in colour.
    pub fn caption(&self) -> String {
        let note = match self.standing {
            Presence::Present(_) => self.namespace.as_deref(),
            Presence::Elsewhere => Some("elsewhere"),
            Presence::Missing => Some("not found"),
            Presence::Group(workloads) => return format!("{} · {workloads} workloads", self.kind),
        };
        printable(&note.map_or_else(|| self.kind.to_string(), |note| format!("{} · {note}", self.kind))).into_owned()
    }
}

impl Link {
    pub fn label(&self) -> String {
        let mut keys =
            self.paths.iter().take(1).flat_map(|path| path.steps().iter().rev().filter_map(|step| step.as_key()));
        let field = if self.is_selector { "selects" } else { keys.find(|&key| key != "name").unwrap_or("name") };
        let field = printable(field);
        match (self.health, self.paths.len()) {
            (Health::Missed, _) => format!("{field}: missed"),
            (Health::Dangling, _) => format!("{field}: dangling"),
            (Health::Possible, _) => format!("{field}?"),
            (Health::Sound, 1) => field.into_owned(),
            (Health::Sound, fields) => format!("{field} +{}", fields - 1),
        }
    }
}

#[cfg(test)]
mod tests;
