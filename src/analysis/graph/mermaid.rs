//! A graph as a Mermaid flowchart.

use super::{Graph, Health, Link, Presence, Vertex};
use crate::source::printable;

impl Graph {
    pub fn to_mermaid(&self) -> String {
        let vertices = self.vertices.iter().enumerate().map(|(position, vertex)| draw_vertex(position, vertex));
        let link_styles =
            [(Health::Dangling, "#c77700"), (Health::Missed, "#d92d48")].into_iter().filter_map(|(health, colour)| {
                let links = self.links.iter().enumerate().filter(|(_, link)| link.health == health);
                let positions: Vec<_> = links.map(|(position, _)| position.to_string()).collect();
                (!positions.is_empty())
                    .then(|| format!("linkStyle {} stroke:{colour},stroke-width:2px", positions.join(",")))
            });
        let classes =
            ["classDef elsewhere stroke-dasharray:4 3", "classDef missing stroke:#c77700,stroke-dasharray:4 3"];
        let lines =
            vertices.chain(self.links.iter().map(draw_link)).chain(link_styles).chain(classes.map(String::from));
        lines.fold("flowchart LR\n".into(), |text, line| text + "  " + &line + "\n")
    }
}

fn draw_vertex(position: usize, vertex: &Vertex) -> String {
    let class = match vertex.standing {
        Presence::Present(_) => "",
        Presence::Elsewhere | Presence::Group(_) => ":::elsewhere",
        Presence::Missing => ":::missing",
    };
    format!(r#"n{position}["{}<br>{}"]{class}"#, escaped(&vertex.caption()), escaped(&vertex.name))
}

fn draw_link(link: &Link) -> String {
    let arrow = if link.is_selector || link.health == Health::Possible { "-.->" } else { "-->" };
    format!(r#"n{} {arrow}|"{}"| n{}"#, link.from, escaped(&link.label()), link.to)
}

/// Mermaid reads HTML and Markdown inside quotes, so all but the plainest characters go in as entity codes.
fn escaped(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " -.,:/=+?·".contains(c);
    printable(text).chars().map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) }).collect()
}
