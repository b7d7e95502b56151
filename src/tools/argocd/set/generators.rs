//! Running a generator, and the generators that need only their own text: `list`, `matrix` and `merge`.

use std::collections::hash_map;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::parameters::{Parameters, flatten};
use super::{Inputs, check_count};
use crate::manifest::Selector;
use crate::source::Span;
use crate::tools::argocd::merge::{Merge, merge};
use crate::tools::argocd::template::{Renderer, Syntax, parse_rendered};
use crate::tools::argocd::{Fault, Result, items, refusal};
use crate::tools::{Gap, GapCause};
use crate::yaml::{Entry, Node};

pub struct Generators<'a> {
    pub renderer: Renderer,
    pub inputs: &'a dyn Inputs,
    /// What may add to the sets that were found.
    pub gaps: Vec<Fault>,
}

/// The entry that says which generator this is.
pub fn kind(generator: &Node) -> Option<&Entry> {
    generator.entries().iter().find(|entry| entry.key.text != "selector" && !entry.value.is_null())
}

pub fn selector(owner: &Node) -> Result<Selector> {
    let Some(written) = owner.get("selector") else { return Ok(Selector::default()) };
    Selector::of_label_selector(written)
        .ok_or_else(|| refusal(written.span, "this selector has a malformed expression"))
}

impl<'a> Generators<'a> {
    pub fn new(renderer: Renderer, inputs: &'a dyn Inputs) -> Self {
        Self { renderer, inputs, gaps: Vec::new() }
    }

    pub fn is_flat(&self) -> bool {
        self.renderer.syntax == Syntax::Flat
    }

    /// `outer` is a set of the first generator of a matrix, when this is in the second. `depth` counts the `matrix`
    /// and `merge` generators around it.
    pub fn run(&mut self, generator: &Node, outer: Option<&Node>, depth: usize) -> Result<Vec<Parameters>> {
        let Some(Entry { key, value: settings }) = kind(generator) else {
            // Argo CD passes over an empty entry, which some operators fill in later.
            return Ok(Vec::new());
        };
        let mut sets = match key.text.as_str() {
            "matrix" | "merge" if depth > 1 => {
                return Err(refusal(key.span, "`matrix` and `merge` can be nested only once"));
            }
            "matrix" => self.matrix(settings, key.span, outer, depth)?,
            "merge" => self.merge(settings, key.span, outer, depth)?,
            "list" => {
                let rendered = self.fill(settings, outer)?;
                self.list(&rendered, settings, outer)?
            }
            "clusters" => {
                let settings = self.fill(settings, outer)?;
                self.clusters(&settings, key.span, outer)?
            }
            "git" => {
                let settings = self.fill(settings, outer)?;
                self.git(&settings, outer)?
            }
            name => {
                let reason = format!("the `{name}` generator needs a server, so its Applications are unknown");
                let help = "check the output of `argocd appset generate` instead";
                return Err(Gap::new(GapCause::NeedsServer, key.span, reason, help).into());
            }
        };
        check_count(sets.len(), key.span)?;
        if let Some(written) = generator.get("selector") {
            let selector = selector(&self.fill(&Node::map([("selector", written.clone())]), outer)?)?;
            sets.retain(|set| selector.matches(Some(&flatten(&set.values))));
        }
        Ok(sets)
    }

    /// A generator's settings with `outer` filled in. Its `values` wait for its own parameters.
    fn fill(&mut self, settings: &Node, outer: Option<&Node>) -> Result<Node> {
        let Some(outer) = outer else { return Ok(settings.clone()) };
        let mut template = settings.clone();
        let values = template.as_map_mut().and_then(|map| {
            map.remove("template");
            map.remove("values")
        });
        let scope = self.renderer.scope(outer, settings.span)?;
        let mut filled = self.renderer.tree(&template, &scope)?;
        if let Some((map, values)) = filled.as_map_mut().zip(values) {
            map.insert("values", values);
        }
        Ok(filled)
    }

    /// Completes a set of a `clusters` or `git` generator with the generator's `values`.
    pub fn with_values(&mut self, mut set: Parameters, settings: &Node, outer: Option<&Node>) -> Result<Parameters> {
        self.renderer.budget.spend_on(&set.values, set.origin)?;
        let Some(template) = settings.get("values").filter(|values| values.as_map().is_some()) else { return Ok(set) };
        let visible = over(outer, &set.values);
        let scope = self.renderer.scope(&visible, template.span)?;
        let values = Node::map([("values", self.renderer.tree(template, &scope)?)]);
        merge(&mut set.values, &if self.is_flat() { flatten(&values) } else { values }, Merge::Replace);
        Ok(set)
    }

    fn list(&mut self, settings: &Node, written: &Node, outer: Option<&Node>) -> Result<Vec<Parameters>> {
        let mut sets = Vec::new();
        for element in items(settings, "elements") {
            let values = if self.is_flat() { flat_element(element)? } else { element.clone() };
            sets.push(Parameters { values, origin: element.span });
        }
        if let Some((text, written)) = settings.text_of("elementsYaml").zip(written.get("elementsYaml")) {
            let elements = parse_rendered(text, written, outer, "elementsYaml")?;
            self.renderer.budget.spend_on(&elements, written.span)?;
            if elements.as_list().is_none() && !elements.is_null() {
                return Err(refusal(
                    written.span,
                    format!("`elementsYaml` gives {}, not a list", elements.type_name()),
                ));
            }
            sets.extend(
                elements.items().iter().map(|values| Parameters { values: values.clone(), origin: written.span }),
            );
        }
        match sets.iter().find(|set| set.values.as_map().is_none()) {
            Some(set) => {
                Err(refusal(set.origin, format!("an element must be a mapping, not {}", set.values.type_name())))
            }
            None => Ok(sets),
        }
    }

    fn matrix(&mut self, settings: &Node, span: Span, outer: Option<&Node>, depth: usize) -> Result<Vec<Parameters>> {
        let [first, second] = items(settings, "generators") else {
            return Err(refusal(span, "`matrix` takes exactly two generators"));
        };
        let mut is_templated = false;
        second.walk(&mut |_, node| is_templated |= has_template(node));
        let (mut sets, mut seconds) = (Vec::new(), Vec::new());
        for (position, left) in self.run(first, outer, depth + 1)?.iter().enumerate() {
            if is_templated || position == 0 {
                seconds = self.run(second, Some(&over(outer, &left.values)), depth + 1)?;
            }
            check_count(sets.len() + seconds.len(), span)?;
            for right in &seconds {
                if self.is_flat() {
                    refuse_clash(&left.values, &right.values, span)?;
                }
                let values = over(Some(&right.values), &left.values);
                self.renderer.budget.spend_on(&values, span)?;
                sets.push(Parameters { values, origin: right.origin });
            }
        }
        Ok(sets)
    }

    fn merge(&mut self, settings: &Node, span: Span, outer: Option<&Node>, depth: usize) -> Result<Vec<Parameters>> {
        let keys: Vec<_> = items(settings, "mergeKeys").iter().filter_map(Node::text).collect();
        let [first, later @ ..] = items(settings, "generators") else {
            return Err(refusal(span, "`merge` takes at least two generators"));
        };
        if later.is_empty() || keys.is_empty() {
            return Err(refusal(span, "`merge` takes at least two generators and one of `mergeKeys`"));
        }
        let mut sets = self.run(first, outer, depth + 1)?;
        let positions = self.by_keys(&sets, &keys, span)?;
        for generator in later {
            let overrides = self.run(generator, outer, depth + 1)?;
            for (key, position) in self.by_keys(&overrides, &keys, span)? {
                if let Some(&base) = positions.get(&key) {
                    merge(&mut sets[base].values, &overrides[position].values, Merge::Replace);
                    sets[base].origin = overrides[position].origin;
                }
            }
        }
        Ok(sets)
    }

    fn by_keys(&self, sets: &[Parameters], keys: &[&str], span: Span) -> Result<FxHashMap<String, usize>> {
        let mut positions = FxHashMap::default();
        for (position, set) in sets.iter().enumerate() {
            let values = Node::list(keys.iter().map(|key| set.values.get(key).cloned().unwrap_or_else(Node::null)));
            self.renderer.budget.spend_on(&values, span)?;
            match positions.entry(values.to_json().to_string()) {
                hash_map::Entry::Vacant(slot) => _ = slot.insert(position),
                hash_map::Entry::Occupied(_) => {
                    let message = format!("two sets of one generator of `merge` agree in `{}`", keys.join("`, `"));
                    return Err(refusal(set.origin.or(span), message));
                }
            }
        }
        Ok(positions)
    }
}

fn has_template(node: &Node) -> bool {
    let keys = node.entries().iter().map(|entry| entry.key.text.as_str());
    keys.chain(node.text()).any(|text| text.contains("{{"))
}

fn over(lower: Option<&Node>, upper: &Node) -> Node {
    let Some(mut merged) = lower.cloned() else { return upper.clone() };
    merge(&mut merged, upper, Merge::Replace);
    merged
}

fn flat_element(element: &Node) -> Result<Node> {
    for Entry { key, value } in element.entries() {
        let is_values = key.text == "values" && value.as_map().is_some();
        let mut texts =
            value.entries().iter().filter(|_| is_values).map(|entry| &entry.value).chain((!is_values).then_some(value));
        if let Some(other) = texts.find(|text| text.as_str().is_none()) {
            let message =
                format!("without `goTemplate: true`, a list's parameter must be a string, not {}", other.type_name());
            return Err(refusal(other.span, message));
        }
    }
    Ok(if element.as_map().is_some() { flatten(element) } else { element.clone() })
}

fn refuse_clash(left: &Node, right: &Node, span: Span) -> Result<()> {
    let known: FxHashMap<&SmolStr, &Node> =
        left.entries().iter().map(|entry| (&entry.key.text, &entry.value)).collect();
    match right.entries().iter().find(|entry| known.get(&entry.key.text).is_some_and(|&value| *value != entry.value)) {
        Some(entry) => Err(refusal(
            span,
            format!("both generators of this matrix give `{}`, with different values", entry.key.text),
        )),
        None => Ok(()),
    }
}
