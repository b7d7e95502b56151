//! Draws a picture, and answers the pointer and the keyboard.

use egui::emath::TSTransform;
use egui::epaint::CubicBezierShape;
use egui::{
    Align2, Color32, CursorIcon, Painter, Pos2, Rect, Response, RichText, Role, Sense, Shape, Stroke, StrokeKind, Ui,
    WidgetInfo, pos2, vec2,
};
use indexmap::IndexSet;

use super::camera::Camera;
use super::picture::Picture;
use crate::analysis::graph::{Arrow, Drawing, Frame, Health, Link, Point, Presence, Vertex, shortened};
use crate::source::printable;
use crate::ui::scene::{Scene, Selection};
use crate::ui::theme::{self, Colors, font, radius, size, space};
use crate::yaml::FieldPath;

/// Smaller text is only noise.
const SMALLEST_TEXT: f32 = 4.5;
const PATHS_IN_TOOLTIP: usize = 8;

struct Canvas {
    painter: Painter,
    to_screen: TSTransform,
    colors: &'static Colors,
}

pub fn show(ui: &mut Ui, scene: &mut Scene<'_>, picture: &Picture, camera: &mut Camera) {
    let Picture { graph, drawing, .. } = picture;
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Group, true, "Graph of references"));
    if response.dragged() {
        ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
    }
    let is_selected = |vertex: &Vertex| scene.selection.is_some_and(|chosen| vertex.object() == Some(chosen.object));
    let selected = graph.vertices.iter().position(is_selected);
    let focus = selected.map_or(Pos2::ZERO, |position| to_rect(drawing.boxes[position]).center());
    let to_screen = camera.update(ui, &response, vec2(drawing.width, drawing.height), focus);
    let canvas = Canvas { painter: ui.painter_at(rect), to_screen, colors: theme::colors(ui.ctx()) };
    canvas.painter.rect_filled(rect, 0, canvas.colors.canvas);

    for &stack in &drawing.stacks {
        let (outline, stroke) = (to_screen * to_rect(stack), (size::HAIRLINE, canvas.colors.border));
        canvas.painter.rect(outline, radius::POPUP, canvas.colors.panel, stroke, StrokeKind::Inside);
    }
    let pointer = response.hover_pos().filter(|_| !response.dragged());
    let hovered = pointer.and_then(|pointer| canvas.arrow_at(&drawing.arrows, pointer));
    for (position, (link, arrow)) in graph.links.iter().zip(&drawing.arrows).enumerate() {
        let is_lit = hovered == Some(position)
            || selected.is_some_and(|selected| [link.from, link.to].contains(&drawing.leaders[selected]));
        canvas.draw_link(link, arrow, is_lit, hovered == Some(position));
    }
    let mut chosen = canvas.show_vertices(ui, picture, selected);
    if let Some(link) = hovered.map(|position| &graph.links[position]) {
        let response =
            response.on_hover_cursor(CursorIcon::PointingHand).on_hover_ui_at_pointer(|ui| describe(ui, picture, link));
        chosen = chosen.or(response.clicked().then(|| source_of(picture, link)).flatten());
    }
    // Positions mean nothing in another model.
    if let Some(chosen) = chosen.filter(|_| picture.subject.revision == scene.model.revision) {
        scene.commands.extend(picture.select(chosen));
    }
}

fn source_of(picture: &Picture, link: &Link) -> Option<Selection> {
    Some(Selection { object: picture.graph.vertices[link.from].object()?, path: link.paths.first()?.clone() })
}

/// The arrow of a stack tells of the links of all its members.
fn describe(ui: &mut Ui, picture: &Picture, link: &Link) {
    let (colors, leaders) = (theme::colors(ui.ctx()), &picture.drawing.leaders);
    let shares_arrow = |other: &&Link| {
        (leaders[other.from], leaders[other.to]) == (link.from, link.to) && other.label() == link.label()
    };
    let paths: IndexSet<_> = picture.graph.links.iter().filter(shares_arrow).flat_map(|link| &link.paths).collect();
    for path in paths.iter().take(PATHS_IN_TOOLTIP) {
        ui.label(RichText::new(path.to_string()).font(font::small_code()));
    }
    if paths.len() > PATHS_IN_TOOLTIP {
        ui.weak(format!("and {} more", paths.len() - PATHS_IN_TOOLTIP));
    }
    match link.health {
        Health::Sound => {}
        Health::Possible => _ = ui.weak("Only a possible reference, so rewrites leave it alone."),
        Health::Dangling => _ = ui.colored_label(colors.warning, "Nothing in these files answers to it."),
        Health::Missed => {
            _ = ui.colored_label(colors.error, "The rewrite changed one end of this link and not the other.")
        }
    }
}

fn to_rect(frame: Frame) -> Rect {
    Rect::from_min_size(pos2(frame.x, frame.y), vec2(frame.width, frame.height))
}

impl Canvas {
    fn point(&self, point: Point) -> Pos2 {
        self.to_screen * pos2(point.x, point.y)
    }

    fn line(&self, arrow: &Arrow) -> Vec<Pos2> {
        let flattened = |curve: &[Point; 4]| {
            let points = curve.map(|point| self.point(point));
            CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, Stroke::NONE).flatten(Some(0.2))
        };
        let mut line: Vec<_> = arrow.curves.iter().flat_map(flattened).collect();
        line.dedup();
        line
    }

    fn is_visible(&self, arrow: &Arrow) -> bool {
        let ends = arrow.curves.iter().flat_map(|curve| [curve[0], curve[3]]);
        let label = self.to_screen * to_rect(arrow.label);
        let bounds = ends.fold(label, |bounds, end| bounds.union(Rect::from_pos(self.point(end))));
        !arrow.curves.is_empty() && bounds.intersects(self.painter.clip_rect())
    }

    fn arrow_at(&self, arrows: &[Arrow], pointer: Pos2) -> Option<usize> {
        let from_segment = |ends: &[Pos2]| {
            let along = ends[1] - ends[0];
            pointer.distance(ends[0] + along * ((pointer - ends[0]).dot(along) / along.length_sq()).clamp(0.0, 1.0))
        };
        let distance = |arrow: &Arrow| {
            let from_label = (self.to_screen * to_rect(arrow.label)).distance_to_pos(pointer);
            self.line(arrow).windows(2).map(from_segment).fold(from_label, f32::min)
        };
        let visible = arrows.iter().enumerate().filter(|(_, arrow)| self.is_visible(arrow));
        let near = visible.map(|(position, arrow)| (position, distance(arrow))).filter(|&(_, far)| far <= space::SMALL);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(position, _)| position)
    }

    fn text(&self, at: Pos2, anchor: Align2, text: &str, size: f32, color: Color32) {
        // Few distinct sizes keep the font atlas small, and rounding down keeps text inside its box.
        let size = (size * self.to_screen.scaling * 4.0).floor() / 4.0;
        if size >= SMALLEST_TEXT {
            self.painter.text(self.to_screen * at, anchor, shortened(text), font::code_at(size), color);
        }
    }

    fn stroke(&self, line: Vec<Pos2>, stroke: Stroke, dash: Option<f32>) {
        match dash {
            Some(dash) => self.painter.extend(Shape::dashed_line(&line, stroke, dash, space::SMALL)),
            None => _ = self.painter.line(line, stroke),
        }
    }

    fn draw_link(&self, link: &Link, arrow: &Arrow, is_lit: bool, is_hovered: bool) {
        if !self.is_visible(arrow) {
            return;
        }
        let (color, is_faulty) = match link.health {
            Health::Missed => (self.colors.error, true),
            Health::Dangling => (self.colors.warning, true),
            Health::Sound | Health::Possible => {
                (if is_lit { self.colors.accent } else { self.colors.text_quiet }, false)
            }
        };
        let width = if is_faulty || is_hovered { 2.0 * size::HAIRLINE } else { size::HAIRLINE };
        let dash =
            if link.health == Health::Possible { Some(space::TINY) } else { link.is_selector.then_some(space::MEDIUM) };
        self.stroke(self.line(arrow), Stroke::new(width, color), dash);
        self.painter.add(Shape::convex_polygon(arrow.head.map(|point| self.point(point)).into(), color, Stroke::NONE));
        self.text(to_rect(arrow.label).center(), Align2::CENTER_CENTER, &link.label(), Drawing::CAPTION_SIZE, color);
    }

    /// Returns what a click chose: an object, or the field that names a missing one.
    fn show_vertices(&self, ui: &Ui, picture: &Picture, selected: Option<usize>) -> Option<Selection> {
        let mut chosen = None;
        for (position, (vertex, &frame)) in picture.graph.vertices.iter().zip(&picture.drawing.boxes).enumerate() {
            let visible = (self.to_screen * to_rect(frame)).intersect(self.painter.clip_rect());
            if !visible.is_positive() {
                continue;
            }
            let response = ui.interact(visible, ui.scope_id().with(("vertex", position)), Sense::click());
            let (is_selected, title) = (selected == Some(position), printable(&vertex.title()).into_owned());
            response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, &title));
            self.draw_vertex(vertex, to_rect(frame), &response, is_selected);
            if response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(title).clicked() {
                let referrer = || source_of(picture, picture.graph.links.iter().find(|link| link.to == position)?);
                chosen = vertex.object().map(|object| Selection { object, path: FieldPath::ROOT }).or_else(referrer);
            }
        }
        chosen
    }

    fn draw_vertex(&self, vertex: &Vertex, frame: Rect, response: &Response, is_selected: bool) {
        let (colors, rect) = (self.colors, self.to_screen * frame);
        let is_lit = response.hovered() || response.has_focus();
        let (fill, border, caption, name) = match vertex.standing {
            Presence::Present(_) if is_selected => (colors.selection, colors.accent, colors.text, colors.text_strong),
            Presence::Present(_) => (colors.control, colors.border_strong, colors.text_quiet, colors.text_strong),
            Presence::Elsewhere | Presence::Group(_) => {
                (colors.canvas, colors.border_strong, colors.text_quiet, colors.text)
            }
            Presence::Missing => (colors.warning_wash, colors.warning, colors.warning, colors.text_strong),
        };
        let width = if is_selected { 2.0 * size::HAIRLINE } else { size::HAIRLINE };
        let stroke = Stroke::new(width, if is_lit { colors.accent } else { border });
        if vertex.object().is_some() {
            self.painter.rect(rect, radius::CONTROL, fill, stroke, StrokeKind::Inside);
        } else {
            self.painter.rect_filled(rect, 0, fill);
            let corners = [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom(), rect.left_top()];
            self.stroke(corners.into(), stroke, Some(space::SMALL));
        }
        let at = |offset| frame.min + vec2(Drawing::PADDING, offset);
        self.text(at(Drawing::CAPTION_OFFSET), Align2::LEFT_CENTER, &vertex.caption(), Drawing::CAPTION_SIZE, caption);
        self.text(at(Drawing::NAME_OFFSET), Align2::LEFT_CENTER, &vertex.name, Drawing::NAME_SIZE, name);
    }
}
