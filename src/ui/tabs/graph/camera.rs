//! Which part of a drawing is in view, and how large.

use egui::emath::TSTransform;
use egui::{Pos2, Rect, Response, Ui, Vec2};

const ZOOMS: std::ops::RangeInclusive<f32> = 0.05..=3.0;
/// A drawing opens whole if it fits at this zoom or more.
const SMALLEST_WHOLE: f32 = 0.6;
/// A larger one opens at this zoom, around the selection.
const LEGIBLE: f32 = 0.75;
/// A small one is not enlarged beyond this.
const ROOMY: f32 = 1.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The point of the drawing in the middle of the canvas.
    centre: Pos2,
    zoom: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Camera {
    /// Follows the size of the canvas. It keeps its last view, which is where a move starts.
    Automatic(Option<View>),
    Fitted,
    Placed(View),
}

impl Default for Camera {
    fn default() -> Self {
        Self::Automatic(None)
    }
}

impl Camera {
    pub fn zoom_by(&mut self, factor: f32) {
        if let Self::Automatic(Some(view)) | Self::Placed(view) = *self {
            *self = Self::Placed(view.zoomed(factor, Vec2::ZERO));
        }
    }

    /// Applies this frame's dragging, scrolling and pinching, and returns the way from drawing to screen.
    pub fn update(&mut self, ui: &Ui, canvas: &Response, drawing: Vec2, focus: Pos2) -> TSTransform {
        let fitting = (canvas.rect.size() / drawing).min_elem().clamp(*ZOOMS.start(), ROOMY);
        let before = match *self {
            Self::Automatic(_) if fitting < SMALLEST_WHOLE => View::showing(focus, LEGIBLE, canvas.rect, drawing),
            Self::Automatic(_) | Self::Fitted => View::showing(focus, fitting, canvas.rect, drawing),
            Self::Placed(view) => view,
        };
        let mut view = before;
        view.centre -= canvas.drag_delta() / view.zoom;
        if let Some(pointer) = ui.ctx().pointer_hover_pos().filter(|_| canvas.contains_pointer()) {
            let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
            view.centre -= scroll / view.zoom;
            view = view.zoomed(pinch, pointer - canvas.rect.center());
        }
        view.centre = view.centre.clamp(Pos2::ZERO, drawing.to_pos2());
        let is_automatic = view == before && matches!(self, Self::Automatic(_));
        *self = if is_automatic { Self::Automatic(Some(view)) } else { Self::Placed(view) };
        TSTransform::new(canvas.rect.center().to_vec2() - view.centre.to_vec2() * view.zoom, view.zoom)
    }
}

impl View {
    /// As near to `focus` as can be without leaving room unused.
    fn showing(focus: Pos2, zoom: f32, canvas: Rect, drawing: Vec2) -> Self {
        let half = (canvas.size() / zoom).min(drawing) / 2.0;
        Self { centre: focus.clamp(half.to_pos2(), (drawing - half).to_pos2()), zoom }
    }

    /// What is `anchor` away from the middle of the canvas stays there.
    fn zoomed(self, factor: f32, anchor: Vec2) -> Self {
        let zoom = (self.zoom * factor).clamp(*ZOOMS.start(), *ZOOMS.end());
        Self { centre: self.centre + (anchor / self.zoom - anchor / zoom), zoom }
    }
}

#[cfg(test)]
mod tests {
    use egui::{pos2, vec2};

    use super::*;

    #[test]
    fn zooming_keeps_the_point_under_the_pointer() {
        let view = View { centre: pos2(100.0, 100.0), zoom: 1.0 }.zoomed(2.0, vec2(40.0, 0.0));
        assert_eq!(view.centre + vec2(40.0, 0.0) / view.zoom, pos2(140.0, 100.0));
    }

    #[test]
    fn a_small_drawing_is_centred_and_a_large_one_shows_no_empty_edge() {
        let canvas = Rect::from_min_size(Pos2::ZERO, vec2(400.0, 200.0));
        assert_eq!(View::showing(Pos2::ZERO, 1.0, canvas, vec2(100.0, 1000.0)).centre, pos2(50.0, 100.0));
    }
}
