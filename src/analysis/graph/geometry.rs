//! Points, sizes and boxes of a drawing.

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

impl Frame {
    pub(super) fn moved(self, by: Point) -> Self {
        Self { x: self.x + by.x, y: self.y + by.y, ..self }
    }

    pub(super) fn sides(self) -> [Point; 2] {
        [self.x, self.x + self.width].map(|x| Point { x, y: self.y + self.height / 2.0 })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub width: f32,
    pub height: f32,
}
