//! Draws the table of images. Where the columns do not fit, a row lists its versions instead.

use egui::accesskit::Role;
use egui::{Color32, CursorIcon, Id, Rangef, Rect, Response, RichText, Sense, Ui, WidgetInfo, pos2, vec2};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::images::{Image, ImageTable, Origin, UNKNOWN_TAG};
use super::listing::show_no_match;
use super::{LIST, has_all};
use crate::source::{count, printable};
use crate::ui::command::Command;
use crate::ui::scene::{Model, Scene};
use crate::ui::theme::{self, Colors, Icon, font, radius, size, space};
use crate::ui::widgets::{Cut, ListEvent, Piece, Row, RowList, elided, empty_state, prose, segmented};

const NAME_WIDTH: Rangef = Rangef { min: 220.0, max: 400.0 };
const CELL_WIDTH: Rangef = Rangef { min: 104.0, max: 220.0 };
const NARROWEST_PLACE: f32 = 150.0;
/// From a cell's edge to its text.
const PADDING: f32 = space::MEDIUM;
const MOST_ORIGINS_IN_TOOLTIP: usize = 8;

#[derive(Default)]
pub struct ImageRows {
    /// The names of the images whose origins are listed.
    opened: FxHashSet<String>,
    current: Option<usize>,
    only_varying: bool,
}

/// Where the columns are, as distances from the left edge of a row.
struct Grid {
    name: f32,
    /// None where the columns do not fit.
    cell: Option<f32>,
    /// The start of the column that says where an image is set, if there is room for it.
    place: Option<f32>,
}

/// The origins that a cell stands for.
struct Cell<'a> {
    text: String,
    /// What a screen reader calls it.
    name: String,
    origins: Vec<&'a Origin>,
    /// The position of the target whose preview a click brings.
    target: usize,
}

impl Grid {
    fn new(ui: &Ui, table: &ImageTable) -> Self {
        let (width, columns) = (ui.available_width() - space::LARGE, table.columns.len() as f32);
        let character = width_of(ui, &Piece::code("0", Color32::PLACEHOLDER));
        let fitting = |characters: usize| (characters + 1) as f32 * character + 2.0 * PADDING;
        let longest_title = table.columns.iter().map(|column| column.name.len()).max().unwrap_or(0);
        let longest_name = table.images.iter().map(|image| image.name.len()).max().unwrap_or(0);
        let name = (fitting(longest_name) + 2.0 * size::ICON).min(width * 0.4);
        let name = NAME_WIDTH.clamp(name.min(width - columns * CELL_WIDTH.min));
        let cell = ((width - name) / columns).min(CELL_WIDTH.clamp(fitting(table.longest_version.max(longest_title))));
        if cell + size::HAIRLINE < CELL_WIDTH.min {
            return Self { name: NAME_WIDTH.clamp(width * 0.42), cell: None, place: None };
        }
        let end = name + columns * cell;
        Self { name, cell: Some(cell), place: (width - end >= NARROWEST_PLACE).then_some(end) }
    }
}

impl ImageRows {
    pub fn show_switch(&mut self, ui: &mut Ui, table: &ImageTable) {
        match table.images.iter().any(|image| image.varies) {
            true => _ = segmented(ui, &mut self.only_varying, &[(false, "All"), (true, "Differing")]),
            false => self.only_varying = false,
        }
    }

    pub fn listed<'a>(&self, table: &'a ImageTable, words: &'a [String]) -> impl Iterator<Item = &'a Image> + use<'a> {
        let (all, only_varying) = (table.images.iter(), self.only_varying);
        all.filter(move |image| (image.varies || !only_varying) && has_all(words, &image.search_text))
    }

    pub fn show(&mut self, ui: &mut Ui, table: &ImageTable, words: &[String], model: &Model, scene: &mut Scene<'_>) {
        if table.images.is_empty() {
            let hint = if model.gap_count > 0 { "The gaps may hold some." } else { "No object here names one." };
            return empty_state(ui, Icon::Package, "No images found", hint, |_| ());
        }
        let mut rows = Vec::new();
        for image in self.listed(table, words) {
            rows.push((image, None));
            if self.opened.contains(&image.name) {
                rows.extend(image.origins.iter().map(|origin| (image, Some(origin))));
            }
        }
        if rows.is_empty() {
            return show_no_match(ui);
        }
        let grid = Grid::new(ui, table);
        show_header(ui, table, &grid, scene);
        let mut clicked = None;
        let event = RowList::new(LIST, rows.len(), self.current).show(ui, |ui, index| {
            let (image, origin) = rows[index];
            let row = Row::new().selected(self.current == Some(index));
            let painter = RowPainter { table, grid: &grid, model, colors: theme::colors(ui.ctx()), index };
            let (response, cell) = match origin {
                None => painter.image(ui, row.fold(self.opened.contains(&image.name)), image),
                Some(origin) => (painter.origin(ui, row, origin), None),
            };
            clicked = cell.map(|cell| (index, cell)).or(clicked.take());
            response
        });
        let go_to =
            |target: usize, origin: &Origin| Command::GoToIn(model.snapshot.built[target].target.key(), origin.span);
        match (clicked, event) {
            (Some((row, Cell { origins, target, .. })), _) => {
                self.current = Some(row);
                match origins.iter().all(|origin| origin.span == origins[0].span) {
                    true => scene.send(go_to(target, origins[0])),
                    false => self.fold(rows[row].0, true),
                }
            }
            (_, Some(ListEvent::Moved(row))) => self.current = Some(row),
            (_, Some(ListEvent::Folded { row, open })) => {
                self.fold(rows[row].0, open);
                self.current = rows[..=row].iter().rposition(|(_, origin)| open || origin.is_none());
            }
            (_, Some(ListEvent::Activated(row))) => {
                self.current = Some(row);
                match rows[row] {
                    (image, None) => self.fold(image, !self.opened.contains(&image.name)),
                    (_, Some(origin)) => scene.send(go_to(origin.targets[0], origin)),
                }
            }
            (None, None) => {}
        }
    }

    fn fold(&mut self, image: &Image, open: bool) {
        match open {
            true => self.opened.insert(image.name.clone()),
            false => self.opened.remove(&image.name),
        };
    }
}

/// The part of a row from `left` on, `width` wide.
fn part(row: Rect, left: f32, width: f32) -> Rect {
    Rect::from_min_size(row.min + vec2(left, 0.0), vec2(width, row.height()))
}

/// At the left of `area`, shortened to fit. Returns the width that it took.
fn paint(ui: &Ui, area: Rect, piece: &Piece) -> f32 {
    let galley = elided(ui.painter(), piece, area.width());
    let size = galley.size();
    ui.painter().galley(pos2(area.left(), area.center().y - size.y / 2.0), galley, Color32::PLACEHOLDER);
    size.x
}

fn width_of(ui: &Ui, piece: &Piece) -> f32 {
    elided(ui.painter(), piece, f32::INFINITY).size().x
}

fn show_header(ui: &mut Ui, table: &ImageTable, grid: &Grid, scene: &mut Scene<'_>) {
    let colors = theme::colors(ui.ctx());
    let title = |text: &str, color| Piece::new(text, font::small_strong(), color);
    // Names of environments tend to differ in the middle, so a long one takes a second line.
    let is_long = |name: &str| grid.cell.is_some_and(|width| width_of(ui, &title(name, colors.text)) > width - PADDING);
    let second_line = if table.columns.iter().any(|column| is_long(&column.name)) { size::ICON } else { 0.0 };
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), size::ROW + space::SMALL + second_line));
    ui.painter().hline(row.x_range(), row.bottom() - size::HAIRLINE / 2.0, (size::HAIRLINE, colors.border));
    let rest = |left: f32| part(row, left + PADDING, row.width() - left - PADDING);
    paint(ui, rest(size::ICON + space::SMALL), &title("Image", colors.text_quiet));
    let Some(width) = grid.cell else {
        paint(ui, rest(grid.name), &title("Versions, and how many targets run each", colors.text_quiet));
        return;
    };
    if let Some(left) = grid.place {
        paint(ui, rest(left), &title("Set in", colors.text_quiet));
    }
    for (position, column) in table.columns.iter().enumerate() {
        let area = part(row, grid.name + position as f32 * width, width);
        let mut color = colors.text_quiet;
        if let Some(scope) = &column.scope {
            let hint = format!("Show only {}", printable(&column.name));
            let response = ui.interact(area, Id::unique(("image column", position)), Sense::click());
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &hint));
            color = if response.hovered() || response.has_focus() { colors.accent } else { colors.text_strong };
            if response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(&hint).clicked() {
                scene.send(Command::SetScope(scope.clone()));
            }
        }
        let inside = area.with_min_x(area.left() + PADDING);
        let name = &column.name;
        let breaks = name.match_indices(['-', '/', ' ', '.']).map(|(at, _)| at + 1);
        match breaks
            .min_by_key(|at| at.abs_diff(name.len() / 2))
            .filter(|_| width_of(ui, &title(name, color)) > inside.width())
        {
            None => _ = paint(ui, inside, &title(name, color).cut(Cut::Middle)),
            Some(at) => {
                for (text, offset) in [(&name[..at], -0.5), (&name[at..], 0.5)] {
                    paint(ui, inside.translate(vec2(0.0, offset * size::ICON)), &title(text, color).cut(Cut::Middle));
                }
            }
        }
    }
}

struct RowPainter<'a> {
    table: &'a ImageTable,
    grid: &'a Grid,
    model: &'a Model,
    colors: &'static Colors,
    /// Of the row in the list.
    index: usize,
}

impl RowPainter<'_> {
    /// Also gives the cell that was clicked.
    fn image<'i>(&self, ui: &mut Ui, row: Row, image: &'i Image) -> (Response, Option<Cell<'i>>) {
        let response = row.show(ui).accessible_name(format!("Image {}", image.name));
        let rect = response.rect;
        let indent = space::MEDIUM + size::ICON + space::SMALL;
        let is_shortened = self.name(ui, part(rect, indent, self.grid.name - indent - PADDING), &image.name);
        let mut cells = match self.grid.cell {
            Some(width) => self.cells_by_column(ui, rect, width, image),
            None => self.cells_by_version(ui, rect, image),
        };
        if let Some(left) = self.grid.place {
            let spans: IndexSet<_> = image.origins.iter().map(|origin| origin.span).collect();
            let text = if spans.len() == 1 { self.model.snapshot.place(spans[0]) } else { count(spans.len(), "place") };
            let area = part(rect, left + PADDING, rect.width() - left - PADDING - space::LARGE);
            paint(ui, area, &Piece::small(text, self.colors.text_quiet).cut(Cut::Segments));
        }
        let clicks: Vec<_> =
            cells.iter().enumerate().map(|(at, (area, cell))| self.cell(ui, at, *area, cell, image)).collect();
        let clicked = clicks.iter().position(|&is_clicked| is_clicked).map(|at| cells.swap_remove(at).1);
        (if is_shortened { response.on_hover_text(printable(&image.name)) } else { response }, clicked)
    }

    /// The last segment stands out, and the registry gives way first. Returns whether the name was shortened.
    fn name(&self, ui: &Ui, area: Rect, name: &str) -> bool {
        let whole = Piece::code(name, self.colors.text_quiet);
        let shown = elided(ui.painter(), &whole, area.width());
        let (front, last) = shown.text().split_at(shown.text().rfind('/').map_or(0, |slash| slash + 1));
        let wide = area.with_max_x(area.right() + PADDING);
        let taken = paint(ui, wide, &Piece::code(front, self.colors.text_quiet));
        paint(ui, wide.with_min_x(area.left() + taken), &Piece::code(last, self.colors.text_strong));
        shown.text() != name
    }

    fn cells_by_column<'i>(&self, ui: &Ui, row: Rect, width: f32, image: &'i Image) -> Vec<(Rect, Cell<'i>)> {
        let mut cells = Vec::new();
        for (position, column) in self.table.columns.iter().enumerate() {
            let area = part(row, self.grid.name + position as f32 * width, width);
            let in_column = |origin| Some((origin, self.table.target_in(position, origin)?));
            let (origins, targets): (Vec<&Origin>, Vec<_>) = image.origins.iter().filter_map(in_column).unzip();
            let Some(&target) = targets.first() else {
                paint(ui, area.shrink2(vec2(PADDING, 0.0)), &Piece::code("–", self.colors.border_strong));
                continue;
            };
            let versions: IndexSet<_> = origins.iter().map(|origin| origin.version.as_str()).collect();
            let (number, all) = (versions.len(), Vec::from_iter(versions).join(", "));
            let name = format!("{} in {}: {all}", image.name, column.name);
            let fits = number == 1 || width_of(ui, &Piece::code(&all, self.colors.text)) <= width - 2.0 * PADDING;
            let text = if fits { all } else { count(number, "version") };
            cells.push((area, Cell { name, text, origins, target }));
        }
        cells
    }

    /// The most used first, as many as fit.
    fn cells_by_version<'i>(&self, ui: &Ui, row: Rect, image: &'i Image) -> Vec<(Rect, Cell<'i>)> {
        let mut versions = IndexMap::<_, Vec<_>>::new();
        for origin in &image.origins {
            versions.entry(&origin.version).or_default().push(origin);
        }
        let targets = |origins: &[&Origin]| origins.iter().flat_map(|it| &it.targets).collect::<FxHashSet<_>>().len();
        let is_healthy = |origins: &[&Origin]| origins.iter().all(|origin| origin.mark.is_none());
        versions.sort_by_cached_key(|_, origins| (is_healthy(origins), std::cmp::Reverse(targets(origins))));
        let (mut cells, mut left, total) = (Vec::new(), self.grid.name, versions.len());
        let end = row.width() - CELL_WIDTH.min * 0.75;
        for (version, origins) in versions {
            let text =
                if targets(&origins) > 1 { format!("{version} ×{}", targets(&origins)) } else { version.clone() };
            let mark = self
                .mark_of(&origins)
                .map_or(0.0, |(icon, word)| width_of(ui, &icon) + width_of(ui, &word) + 2.0 * PADDING);
            let width = width_of(ui, &Piece::code(&text, self.colors.text)) + mark + 2.0 * PADDING + size::HAIRLINE;
            if left + width > end && !cells.is_empty() {
                let more = Piece::small(format!("{} more", total - cells.len()), self.colors.text_quiet);
                paint(ui, part(row, left + PADDING, row.width() - left), &more);
                break;
            }
            let width = width.min(end - left);
            cells.push((
                part(row, left, width),
                Cell { name: format!("{}: {text}", image.name), text, target: origins[0].targets[0], origins },
            ));
            left += width;
        }
        cells
    }

    fn mark_of(&self, origins: &[&Origin]) -> Option<(Piece, Piece)> {
        let fault = origins.iter().filter_map(|origin| Some(origin.mark.as_ref()?.fault)).min()?;
        let color = self.colors.severity(fault.severity());
        Some((Piece::icon(theme::severity_icon(fault.severity()), color, ""), Piece::small(fault.word(), color)))
    }

    /// Returns whether it was clicked.
    fn cell(&self, ui: &Ui, position: usize, area: Rect, cell: &Cell<'_>, image: &Image) -> bool {
        let response = ui.interact(area, Id::unique(("image cell", self.index, position)), Sense::CLICK);
        let fault = cell.origins.iter().filter_map(|origin| Some(origin.mark.as_ref()?.fault)).min();
        let name = || fault.map_or(cell.name.clone(), |fault| format!("{} {}", cell.name, fault.word()));
        response.widget_info(|| WidgetInfo::labeled(Role::Link, true, name()));
        let color = match fault {
            Some(fault) => self.colors.severity(fault.severity()),
            None if cell.text == UNKNOWN_TAG => self.colors.text_quiet,
            None if image.varies => self.colors.accent,
            None => self.colors.text,
        };
        if response.hovered() {
            ui.painter().rect_filled(area.shrink(size::HAIRLINE), radius::CONTROL, self.colors.selection);
        }
        self.version(ui, area.shrink2(vec2(PADDING, 0.0)), Piece::code(&cell.text, color), &cell.origins);
        response.on_hover_cursor(CursorIcon::PointingHand).on_hover_ui(|ui| self.explain(ui, &cell.origins)).clicked()
    }

    /// A version, followed by its mark: an icon, and a word if there is room.
    fn version(&self, ui: &Ui, area: Rect, text: Piece, origins: &[&Origin]) {
        let text = text.cut(Cut::End);
        let Some((icon, word)) = self.mark_of(origins) else {
            paint(ui, area, &text);
            return;
        };
        let icon_width = size::ICON + space::MEDIUM;
        let left = area.left() + paint(ui, area.with_max_x(area.right() - icon_width), &text) + space::MEDIUM;
        let left =
            left + paint(ui, Rect::from_x_y_ranges(left..=left + icon_width, area.y_range()), &icon) + space::SMALL;
        if left + width_of(ui, &word) <= area.right() + PADDING {
            paint(ui, area.with_min_x(left).with_max_x(area.right() + PADDING), &word);
        }
    }

    fn explain(&self, ui: &mut Ui, origins: &[&Origin]) {
        let images: IndexSet<_> = origins.iter().filter_map(|origin| origin.full.as_ref()).collect();
        for image in images.into_iter().take(MOST_ORIGINS_IN_TOOLTIP) {
            ui.label(RichText::new(printable(image)).font(font::small_code()).strong());
        }
        if let Some(mark) = origins.iter().filter_map(|origin| origin.mark.as_ref()).min() {
            prose(ui, &mark.cause, self.colors.severity(mark.fault.severity()));
        }
        for origin in origins.iter().take(MOST_ORIGINS_IN_TOOLTIP) {
            let place = self.model.snapshot.place(origin.span);
            prose(ui, &format!("{}, set in `{place}`", origin.owner), self.colors.text_quiet);
        }
        if origins.len() > MOST_ORIGINS_IN_TOOLTIP {
            ui.weak(format!("and {}", count(origins.len() - MOST_ORIGINS_IN_TOOLTIP, "more place")));
        }
    }

    /// One line that sets the image above it: who gets it, the version, and the place as a link.
    fn origin(&self, ui: &mut Ui, row: Row, origin: &Origin) -> Response {
        let (colors, place) = (self.colors, self.model.snapshot.place(origin.span));
        let name = format!("{} {} {} {place}", origin.owner, origin.holder, origin.version);
        let response = row.show(ui).accessible_name(name).on_hover_cursor(CursorIcon::PointingHand);
        let (rect, indent) = (response.rect, space::MEDIUM + size::ICON + space::SMALL + size::INDENT);
        let names = part(rect, indent, self.grid.name - indent - PADDING);
        let link = Piece::small(place, colors.accent).cut(Cut::Segments);
        let version_at = |left: f32, width: f32| {
            let area = part(rect, left + PADDING, width - 2.0 * PADDING);
            self.version(ui, area, Piece::code(&origin.version, colors.text), &[origin]);
        };
        let link_left = match self.grid.cell {
            Some(width) => {
                for column in (0..self.table.columns.len()).filter(|&it| self.table.target_in(it, origin).is_some()) {
                    version_at(self.grid.name + column as f32 * width, width);
                }
                self.grid.place
            }
            None => {
                version_at(self.grid.name, NARROWEST_PLACE);
                Some(self.grid.name + NARROWEST_PLACE)
            }
        };
        match link_left {
            Some(left) => {
                let owner = Piece::small(&origin.owner, colors.text);
                let taken = paint(ui, names.with_max_x(names.left() + names.width() * 0.65), &owner);
                let holder = Piece::small(&origin.holder, colors.text_quiet).cut(Cut::Segments);
                paint(ui, names.with_min_x(names.left() + taken + space::MEDIUM), &holder);
                paint(ui, part(rect, left + PADDING, rect.width() - left - PADDING - space::LARGE), &link);
            }
            // The columns take all the room, and say who gets it.
            None => _ = paint(ui, names, &link),
        }
        response.on_hover_ui(|ui| self.explain(ui, &[origin]))
    }
}
