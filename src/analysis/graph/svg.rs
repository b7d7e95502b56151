//! A graph as a self-contained SVG image that follows the reader's light or dark theme.

use super::{Arrow, Drawing, Frame, Graph, Health, Link, Point, Presence, Vertex, shortened};
use crate::source::printable;

const STYLE: &str = "\
text{font-family:ui-monospace,'JetBrains Mono',Menlo,Consolas,'DejaVu Sans Mono',monospace;fill:#1d2127;stroke:none}
.paper{fill:#fff}.box{fill:#f4f5f7;stroke:#b9bfc9}.caption{fill:#5b6370}
.line{fill:none;stroke:#7b8492;stroke-width:1.25}.head{fill:#7b8492}
.elsewhere .box{fill:none;stroke-dasharray:4 3}.selector .line{stroke-dasharray:6 3}.possible .line{stroke-dasharray:2 3}
.missing .box{fill:none;stroke:#a35a00;stroke-dasharray:4 3}.missing .caption{fill:#a35a00}
.dangling .line{stroke:#a35a00;stroke-width:2}.dangling .head,.dangling .caption{fill:#a35a00}
.missed .line{stroke:#c4243c;stroke-width:2}.missed .head,.missed .caption{fill:#c4243c}
@media(prefers-color-scheme:dark){svg{filter:invert(.92) hue-rotate(180deg)}}
";

impl Graph {
    pub fn to_svg(&self) -> String {
        let drawing = Drawing::of(self);
        let size = format!(r#"width="{:.0}" height="{:.0}""#, drawing.width, drawing.height);
        let view = format!(r#"viewBox="0 0 {:.0} {:.0}""#, drawing.width, drawing.height);
        let opening = [
            format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size} {view}>"#),
            format!("<style>\n{STYLE}</style>"),
            format!(r#"<rect class="paper" {size}/>"#),
        ];
        let arrows = self.links.iter().zip(&drawing.arrows).map(|(link, arrow)| draw_link(link, arrow));
        let boxes = self.vertices.iter().zip(&drawing.boxes).map(|(vertex, &frame)| draw_vertex(vertex, frame));
        opening.into_iter().chain(arrows).chain(boxes).chain(["</svg>".into()]).map(|line| line + "\n").collect()
    }
}

fn draw_vertex(vertex: &Vertex, Frame { x, y, width, height }: Frame) -> String {
    let class = match vertex.standing {
        Presence::Present(_) => "present",
        Presence::Elsewhere | Presence::Group(_) => "elsewhere",
        Presence::Missing => "missing",
    };
    let at = |offset: f32| Point { x: x + Drawing::PADDING, y: y + offset };
    format!(
        r#"<g class="{class}"><title>{}</title><rect class="box" x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="5"/>{}{}</g>"#,
        escaped(&vertex.title()),
        text(r#"class="caption""#, at(Drawing::CAPTION_OFFSET), Drawing::CAPTION_SIZE, &vertex.caption()),
        text(r#"class="name""#, at(Drawing::NAME_OFFSET), Drawing::NAME_SIZE, &vertex.name),
    )
}

fn draw_link(link: &Link, Arrow { curves, head, label }: &Arrow) -> String {
    let nature = if link.is_selector { "selector" } else { "reference" };
    let health = match link.health {
        Health::Sound => "sound",
        Health::Possible => "possible",
        Health::Dangling => "dangling",
        Health::Missed => "missed",
    };
    let start = curves.first().map(|curve| listed(&curve[..1])).unwrap_or_default();
    let rest: String = curves.iter().map(|curve| format!(" C{}", listed(&curve[1..]))).collect();
    let middle = Point { x: label.x + label.width / 2.0, y: label.y + label.height / 2.0 };
    format!(
        r#"<g class="{nature} {health}"><title>{}</title><path class="line" d="M{start}{rest}"/><polygon class="head" points="{}"/>{}</g>"#,
        escaped(&link.paths.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")),
        listed(head),
        text(r#"class="caption" text-anchor="middle""#, middle, Drawing::CAPTION_SIZE, &link.label()),
    )
}

fn listed(points: &[Point]) -> String {
    points.iter().map(|Point { x, y }| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

/// `at` is the middle of the line's height, while SVG wants the baseline.
fn text(attributes: &str, at: Point, size: f32, content: &str) -> String {
    let (x, y) = (at.x, at.y + 0.35 * size);
    format!(r#"<text {attributes} x="{x:.1}" y="{y:.1}" font-size="{size}">{}</text>"#, escaped(&shortened(content)))
}

fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
