//! `replacements`: one field's value copied into others.

use std::cell::Cell;
use std::sync::Arc;

use smol_str::SmolStr;

use super::locator::{Locator, untyped};
use super::{Transform, embedded};
use crate::discover::GvkPattern;
use crate::manifest::Cause;
use crate::source::Span;
use crate::tools::kustomize::api::Api;
use crate::tools::kustomize::resource::{Id, Resource};
use crate::tools::kustomize::select::{ObjectSelector, TARGET_KEYS};
use crate::tools::kustomize::set::ResourceSet;
use crate::tools::kustomize::tree::{raw_text, string_at};
use crate::tools::kustomize::{Result, refusal};
use crate::yaml::{Node, Record, ScalarKind, Style, check_size};

pub const REPLACEMENT_KEYS: &str = "path source sourceValue targets";
const DEFAULT_PATH: &str = "metadata.name";

#[derive(Default)]
struct Options {
    delimiter: SmolStr,
    index: i64,
    create: bool,
}

struct Source {
    kind: GvkPattern,
    name: SmolStr,
    namespace: SmolStr,
    field: Locator,
    options: Options,
}

struct Destination {
    select: ObjectSelector,
    reject: Vec<ObjectSelector>,
    fields: Vec<Locator>,
    options: Options,
    span: Span,
}

pub struct Replacement {
    source: Option<Source>,
    /// A `sourceValue`, or what was read from the source.
    value: Node,
    destinations: Vec<Destination>,
    cause: Arc<Cause>,
}

impl Options {
    fn read(owner: &Record<'_>) -> Result<Self> {
        let Some(options) = owner.record("options", "delimiter index encoding create")? else {
            return Ok(Self::default());
        };
        Ok(Self {
            delimiter: options.text("delimiter")?,
            index: options.integer("index")?,
            create: options.flag("create")?,
        })
    }

    fn pieces<'a>(&self, node: &'a Node, span: Span) -> Result<Vec<&'a str>> {
        let scalar =
            node.as_scalar().ok_or_else(|| refusal(span, format!("`delimiter` cannot cut {}", node.type_name())))?;
        Ok(scalar.text.split(self.delimiter.as_str()).collect())
    }
}

impl Source {
    fn read(source: &Record<'_>) -> Result<Self> {
        let path = source.text("fieldPath")?;
        Ok(Self {
            kind: GvkPattern::read(source)?,
            name: source.text("name")?,
            namespace: source.text("namespace")?,
            field: Locator::new(if path.is_empty() { DEFAULT_PATH } else { &path }, source.span("fieldPath")),
            options: Options::read(source)?,
        })
    }

    fn fetch(&self, set: &mut ResourceSet, span: Span) -> Result<Node> {
        let is_in_namespace = |id: &Id| {
            self.namespace.is_empty()
                || self.namespace == id.namespace
                || (id.is_cluster_scoped() && self.namespace == "default")
        };
        let name = Some(self.name.as_str()).filter(|name| !name.is_empty());
        let resource = match set.find(name, |id| self.kind.matches(&id.gvk) && is_in_namespace(id))[..] {
            [position] => set.get_mut(position),
            [] => return Err(refusal(span, "the replacement's `source` selects no object")),
            ref several => {
                return Err(refusal(span, format!("the replacement's `source` selects {} objects", several.len())));
            }
        };
        resource.source = None;
        let is_filled = |value: &&Node| value.text().is_some() || value.children().next().is_some();
        let missing = || refusal(span, format!("the replacement's source, {}, has no `{}`", resource.id, self.field));
        let value = self.field.find(resource.root())?.filter(is_filled).ok_or_else(missing)?;
        if self.options.delimiter.is_empty() {
            return Ok(value.clone());
        }
        let pieces = self.options.pieces(value, span)?;
        let piece = usize::try_from(self.options.index).ok().and_then(|index| pieces.get(index));
        let beyond =
            || refusal(span, format!("`index` is {}, and the value has {} pieces", self.options.index, pieces.len()));
        piece.map(|piece| string_at(*piece, value)).ok_or_else(beyond)
    }
}

/// `value` in the place of `old`. A scalar keeps its type and takes only the text.
fn assigned(old: Option<&Node>, value: &Node, span: Span) -> Result<Node> {
    let text = raw_text(value);
    let Some((old, scalar)) = old.and_then(|old| Some((old, old.as_scalar()?))) else {
        return Ok(if old.is_none() && value.as_scalar().is_some() {
            untyped(text).with_span(value.span)
        } else {
            value.clone()
        });
    };
    let new = Node { style: old.style, ..untyped(text).with_span(value.span) };
    match (scalar.kind, new.as_scalar().map(|new| new.kind)) {
        (ScalarKind::String, _) if old.style == Style::Plain => Ok(string_at(text, value)),
        (ScalarKind::String, _) => Ok(Node { style: old.style, ..string_at(text, value) }),
        (ScalarKind::Float, Some(ScalarKind::Int)) => Ok(new),
        (kind, new_kind) if Some(kind) == new_kind => Ok(new),
        _ => {
            let fault = refusal(
                span,
                format!("the target holds {}, and the replacement's value cannot be read as that", old.type_name()),
            );
            Err(Box::new(
                fault.with_related(old.span, "the target").with_help("make the target a string, such as \"\""),
            ))
        }
    }
}

impl Destination {
    fn read(entry: Record<'_>) -> Result<Self> {
        let unselected = || refusal(entry.node.span, "a replacement's target needs `select`");
        let mut fields: Vec<_> =
            entry.texts("fieldPaths")?.iter().map(|(path, span)| Locator::new(path, *span)).collect();
        if fields.is_empty() {
            fields.push(Locator::new(DEFAULT_PATH, entry.node.span));
        }
        Ok(Self {
            select: ObjectSelector::read_under(&entry, "select")?.ok_or_else(unselected)?.with_valid_selectors()?,
            reject: entry
                .records("reject", TARGET_KEYS, |reject| ObjectSelector::read(&reject)?.with_valid_selectors())?,
            fields,
            options: Options::read(&entry)?,
            span: entry.span("fieldPaths"),
        })
    }

    fn selects(&self, resource: &Resource) -> bool {
        self.select.has_any_id(resource)
            && self.select.has_metadata(resource) == Ok(true)
            && !self.reject.iter().any(|reject| reject.rejects(resource))
    }

    fn new_value(&self, old: Option<&Node>, value: &Node) -> Result<Node> {
        if self.options.delimiter.is_empty() {
            return assigned(old, value, self.span);
        }
        let mut pieces = old.map_or(Ok(vec![""]), |old| self.options.pieces(old, self.span))?;
        match usize::try_from(self.options.index) {
            Err(_) => pieces.insert(0, raw_text(value)),
            Ok(index) if index >= pieces.len() => pieces.push(raw_text(value)),
            Ok(index) => pieces[index] = raw_text(value),
        }
        assigned(old, &string_at(pieces.join(self.options.delimiter.as_str()), value), self.span)
    }

    /// Returns how many fields were written.
    fn write(&self, root: &mut Node, field: &Locator, value: &Node) -> Result<usize> {
        let Some((to_string, inside, text)) = field.through_string(root) else {
            return field.write(root, self.options.create, &|old| self.new_value(old, value));
        };
        let Some(mut document) = embedded::parse(text) else { return Ok(0) };
        let has_misfit = Cell::new(false);
        let count = inside.write(&mut document, self.options.create, &|old| {
            assigned(old, value, self.span).or_else(|_| {
                has_misfit.set(true);
                Ok(embedded::mistagged(old, value))
            })
        })?;
        // kustomize cannot turn such a value into JSON, and gives up without a word.
        if has_misfit.get() && embedded::is_json(text) {
            return Ok(count);
        }
        let new_text = string_at(embedded::print(&document, text), value);
        to_string.write(root, false, &|_| Ok(new_text.clone()))?;
        Ok(count)
    }
}

impl Replacement {
    pub fn read(entry: &Record<'_>) -> Result<Self> {
        let source = entry.record("source", "group version kind name namespace fieldPath options")?;
        let span = entry.span(if source.is_some() { "source" } else { "sourceValue" });
        if source.is_some() == entry.get("sourceValue").is_some() || entry.list("targets")?.is_empty() {
            return Err(refusal(span, "a replacement needs `targets`, and either `source` or `sourceValue`"));
        }
        let source = source.as_ref().map(Source::read).transpose()?;
        let label = source.as_ref().map_or("replacements: sourceValue".to_owned(), |source| {
            format!("replacements: {} of {}", source.field, [&*source.kind.kind, &source.name].join(" ").trim())
        });
        Ok(Self {
            source,
            value: untyped(&entry.text("sourceValue")?).with_span(span),
            destinations: entry.records("targets", "select reject fieldPaths options", Destination::read)?,
            cause: Cause::written(label, span),
        })
    }
}

impl Transform for Replacement {
    fn prepare(&mut self, set: &mut ResourceSet, _: &Api) -> Result<()> {
        if let Some(source) = &self.source {
            self.value = source.fetch(set, self.cause.span)?;
        }
        Ok(())
    }

    fn names(&self) -> Option<Vec<&str>> {
        self.destinations.iter().map(|destination| destination.select.name.as_exact()).collect()
    }

    fn apply(&self, resource: &mut Resource, api: &Api) -> Result<bool> {
        let mut is_selected = false;
        for destination in &self.destinations {
            if !destination.selects(resource) {
                continue;
            }
            let mut root = resource.marked_root();
            for field in &destination.fields {
                if destination.write(&mut root, field, &self.value)? == 0 {
                    let fault =
                        refusal(destination.span, format!("the replacement finds no `{field}` in {}", resource.id));
                    return Err(Box::new(fault.with_help("add the field to the object, or set `options.create`")));
                }
                check_size(&root, destination.span)?;
            }
            resource.take_marked(root, &self.cause);
            resource.refresh_id(api);
            is_selected = true;
        }
        Ok(is_selected)
    }
}
