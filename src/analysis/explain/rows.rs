//! The field tree as a flat list, whole or searched.

use regex::{Regex, RegexBuilder};

use super::{Field, Marks};

#[derive(Clone, Debug)]
pub struct Row {
    pub field: Field,
    pub depth: usize,
    /// Whether rows for its children follow.
    pub is_open: bool,
    /// False for a row that is there only because a match lies below it.
    pub is_match: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// Part of a name, or with dots the end of a path. Descriptions are searched when no name has it.
    pub text: String,
    pub marked_only: bool,
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && !self.marked_only
    }

    /// The matches below `top`, each after its ancestors.
    pub fn rows(&self, top: &Field, marks: &Marks) -> Vec<Row> {
        let text = self.text.trim().replace("[*]", "");
        let search = |pattern: &str, haystack: &dyn Fn(&Field, &Regex) -> bool| {
            let mut rows = Vec::new();
            if let Ok(pattern) = RegexBuilder::new(pattern).case_insensitive(true).build() {
                let is_wanted = |field: &Field| !self.marked_only || marks.at(&field.path).is_some();
                collect_matches(top, 0, &|field| is_wanted(field) && haystack(field, &pattern), &mut rows);
            }
            rows
        };
        let literal = regex::escape(&text);
        let by_name = if text.contains('.') {
            search(&format!("{literal}[^.]*$"), &|field, it| it.is_match(&field.path.to_string().replace("[*]", "")))
        } else {
            search(&literal, &|field, it| it.is_match(field.name()))
        };
        if !by_name.is_empty() {
            return by_name;
        }
        search(&literal, &|field, it| field.description().is_some_and(|description| it.is_match(&description)))
    }
}

/// The fields below `top`, descending into those that `is_open` accepts.
pub fn rows(top: &Field, is_open: &dyn Fn(&Field) -> bool) -> Vec<Row> {
    let mut rows = Vec::new();
    collect_open(top, 0, is_open, &mut rows);
    rows
}

fn collect_open(parent: &Field, depth: usize, opens: &dyn Fn(&Field) -> bool, rows: &mut Vec<Row>) {
    for field in parent.children() {
        let is_open = field.has_children() && opens(&field);
        rows.push(Row { field: field.clone(), depth, is_open, is_match: true });
        if is_open {
            collect_open(&field, depth + 1, opens, rows);
        }
    }
}

fn collect_matches(parent: &Field, depth: usize, matches: &dyn Fn(&Field) -> bool, rows: &mut Vec<Row>) {
    for field in parent.children() {
        let mut below = Vec::new();
        collect_matches(&field, depth + 1, matches, &mut below);
        let (is_open, is_match) = (!below.is_empty(), matches(&field));
        if is_open || is_match {
            rows.push(Row { field, depth, is_open, is_match });
            rows.append(&mut below);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::explain::fixture::{field, root_of};

    fn found(text: &str) -> Vec<String> {
        let properties = "
            hostPort: {type: integer}
            routes: {type: array, items: {type: object, properties: {port: {type: integer}}}}
            size: {type: integer, description: The number of ports or of shards.}";
        let spec = field(&root_of(properties, &[]), "spec");
        let rows = Filter { text: text.into(), marked_only: false }.rows(&spec, &Marks::default());
        rows.iter().map(|row| format!("{}{}", row.field.name(), if row.is_match { "" } else { " >" })).collect()
    }

    #[test]
    fn a_search_keeps_the_way_to_each_match() {
        assert_eq!(found("PORT"), ["hostPort", "routes >", "port"]);
        assert_eq!(found("routes[*].po"), ["routes >", "port"]);
    }

    #[test]
    fn descriptions_are_searched_when_no_name_matches() {
        assert_eq!(found("shards"), ["size"]);
        assert!(found("(").is_empty());
    }
}
