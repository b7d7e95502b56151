//! Every distance in the window, in points.

/// Gaps and padding.
pub mod space {
    pub const TINY: f32 = 2.0;
    /// From an icon to its label.
    pub const SMALL: f32 = 4.0;
    /// Between controls.
    pub const MEDIUM: f32 = 8.0;
    /// Around the content of a panel.
    pub const LARGE: f32 = 12.0;
    /// Between sections, and around the content of a dialog.
    pub const HUGE: f32 = 20.0;
}

pub mod size {
    /// The top bar, pane headers and tab strips.
    pub const BAR: f32 = 32.0;
    /// List rows, buttons and inputs.
    pub const ROW: f32 = 24.0;
    /// Lines of code and dense tables.
    pub const LINE: f32 = 20.0;
    pub const ICON: f32 = 14.0;
    /// One level of a tree.
    pub const INDENT: f32 = 14.0;
    pub const SCROLL_BAR: f32 = 8.0;
    pub const HAIRLINE: f32 = 1.0;
    /// The widest that a tooltip grows.
    pub const TOOLTIP: f32 = 460.0;
}

pub mod radius {
    pub const CONTROL: u8 = 4;
    pub const POPUP: u8 = 8;
}
