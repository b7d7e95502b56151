//! One pass over one object, with the rules that apply kept in step.

use super::evidence::Evidence;
use super::field::{Field, is_name};
use super::kind_names::KindNames;
use super::meaning::{Meaning, Presence, ReferenceRule, Trust};
use super::rules::{self, Rule};
use super::{
    Confidence, ImageParts, Made, MetadataSite, Part, PodSite, Role, SelectorForm, SelectorRole, SelectorSite, Sites,
    candidate, guess_image, guess_parts, guess_reference, mentions, values,
};
use crate::manifest::Placeholder;
use crate::schema::{Schema, Type};
use crate::yaml::{FieldPath, Node, Step, Value};

const BY_RULE: Evidence = Evidence::certain("a built-in rule for this kind");
const BY_POD: Evidence = Evidence::certain("a field of a pod spec");
const BY_CONTAINER: Evidence = Evidence::certain("a container of a pod spec");
const BY_IDIOM: Evidence = Evidence::likely("a field that Kubernetes names this way");
/// A larger map is a table of data, and looking at the neighbours of each entry would take quadratic time.
const MOST_FIELDS: usize = 256;

/// A value with what the walk knows on arriving there.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    node: &'a Node,
    schema: Option<&'a Schema>,
    parent: &'a Node,
    parent_schema: Option<&'a Schema>,
    trust: Trust,
    /// Where this place's rules start in [`Walk::rules`].
    first_rule: usize,
}

struct Walk<'a> {
    root: &'a Node,
    kind_names: &'a KindNames<'a>,
    path: FieldPath,
    /// The rules of every place from the root to here; at each, the first with a meaning wins.
    rules: Vec<(&'static Rule, Evidence)>,
    sites: Sites,
}

pub(super) fn walk(root: &Node, group: &str, schema: Option<&Schema>, kind_names: &KindNames<'_>) -> Sites {
    let mut walk =
        Walk { root, kind_names, path: FieldPath::ROOT, rules: Vec::with_capacity(32), sites: Sites::default() };
    let trust = walk.enter_object(group, kind_names.own_kind);
    walk.visit(Cursor { node: root, schema, parent: root, parent_schema: None, trust, first_rule: 0 });
    walk.sites
}

/// A chart's values, which belong to no kind.
pub(super) fn walk_values(root: &Node) -> Sites {
    let kind_names = &KindNames { own_kind: "", family: &[] };
    let mut walk = Walk { root, kind_names, path: FieldPath::ROOT, rules: Vec::new(), sites: Sites::default() };
    walk.visit(Cursor {
        node: root,
        schema: None,
        parent: root,
        parent_schema: None,
        trust: Trust::Foreign,
        first_rule: 0,
    });
    walk.sites
}

impl Walk<'_> {
    fn enter_object(&mut self, group: &str, kind: &str) -> Trust {
        if let Some(rule) = rules::for_kind(group, kind) {
            self.apply(rule, BY_RULE);
        }
        self.apply(rules::part("object"), BY_RULE);
        if rules::is_built_in(group, kind) { Trust::RulesOnly } else { Trust::Full }
    }

    fn apply(&mut self, rule: &'static Rule, evidence: Evidence) {
        self.rules.push((rule, evidence));
        for part in &rule.parts {
            let evidence = match part.as_str() {
                "pod" => BY_POD,
                "container" if evidence == BY_POD => BY_CONTAINER,
                _ => evidence,
            };
            self.apply(rules::part(part), evidence);
        }
    }

    fn meaning(&self, place: &Cursor<'_>) -> Option<(&'static Meaning, Evidence)> {
        self.rules[place.first_rule..].iter().find_map(|&(rule, evidence)| Some((rule.meaning.as_ref()?, evidence)))
    }

    fn visit(&mut self, mut place: Cursor<'_>) {
        match self.meaning(&place) {
            Some((&Meaning::Trust(trust), _)) => place.trust = place.trust.max(trust),
            // Its keys are labels, whatever they are called.
            Some((Meaning::Selector(..), _)) if place.node.as_map().is_some() => place.trust = Trust::RulesOnly,
            _ => {}
        }
        match &place.node.value {
            Value::Scalar(_) => self.visit_scalar(&place),
            Value::Map(_) => self.visit_map(place),
            Value::List(items) => {
                let schema = place.schema.and_then(|schema| schema.items.as_deref());
                for (index, node) in items.iter().enumerate() {
                    self.path.push(index);
                    // The items of a list of strings are described by the list.
                    let schema = if node.as_scalar().is_some() { place.schema } else { schema };
                    self.visit(Cursor { node, schema, ..place });
                    self.path.pop();
                }
            }
        }
    }

    fn visit_map(&mut self, mut place: Cursor<'_>) {
        let inherited = self.rules.len();
        if place.trust != Trust::RulesOnly {
            place.trust = self.recognise(&place);
        }
        self.note_structure(&place);
        let own = place.first_rule..self.rules.len();
        let images = self.images_in_parts(&place);
        for entry in place.node.entries() {
            let key = &entry.key.text;
            let is_here = |part: &Part| part.place.key().last_key() == Some(key);
            if let Some((parts, evidence)) = images.iter().find(|(parts, _)| parts.all().any(is_here)) {
                match &parts.repository {
                    Some(repository) if is_here(repository) => self.sites.fields.extend(parts.site(*evidence)),
                    None if parts.origin().is_some_and(is_here) => self.sites.image_tags.push(parts.clone()),
                    _ => {}
                }
                continue;
            }
            for position in own.clone() {
                let (rule, evidence) = self.rules[position];
                if let Some(rule) = rule.field(key) {
                    self.apply(rule, evidence);
                }
            }
            if place.trust != Trust::RulesOnly || self.rules.len() > own.end {
                let schema = place.schema.and_then(|schema| schema.field(key)).map(AsRef::as_ref);
                let (node, parent, parent_schema) = (&entry.value, place.node, place.schema);
                self.path.push(key.clone());
                self.visit(Cursor { node, schema, parent, parent_schema, trust: place.trust, first_rule: own.end });
                self.path.pop();
            }
            self.rules.truncate(own.end);
        }
        if let Some((Meaning::ArgoHelm, _)) = self.meaning(&place) {
            values::read_argo_helm(place.node, &self.path, &mut self.sites);
        }
        self.rules.truncate(inherited);
    }

    /// A field that a rule describes is no part: a container's `image` is whole, whatever stands beside it.
    fn images_in_parts(&self, place: &Cursor<'_>) -> Vec<(ImageParts, Evidence)> {
        let has_free_keys = || self.path.last_key().is_some_and(has_free_keys);
        if place.trust == Trust::RulesOnly || place.node.entries().len() > MOST_FIELDS || has_free_keys() {
            return Vec::new();
        }
        let has_rule = |part: &Part| {
            let key = part.place.key().last_key().unwrap_or_default();
            let mut rules = self.rules[place.first_rule..].iter().filter_map(|(rule, _)| rule.field(key));
            rules.any(|rule| rule.meaning.is_some())
        };
        let mut images = guess_parts::guess(place.node, &self.path, place.trust);
        images.retain(|(parts, _)| !parts.all().any(has_rule));
        images
    }

    /// Adds the rules that apply to a map because of its shape. Returns how far guesses are trusted inside it.
    fn recognise(&mut self, place: &Cursor<'_>) -> Trust {
        let map = place.node;
        let mut trust = place.trust;
        if !self.path.is_root()
            && let (Some(version), Some(kind)) = (map.text_of("apiVersion"), map.text_of("kind"))
            && (map.get("metadata").is_some() || map.get("spec").is_some())
        {
            trust = self.enter_object(version.split_once('/').map_or("", |(group, _)| group), kind);
        }
        if trust != Trust::Foreign && !self.is_pod(place) && self.has_pod_shape(map) {
            self.apply(rules::part("pod"), BY_POD);
        }
        if trust != Trust::RulesOnly {
            self.apply(rules::part("anywhere"), if trust == Trust::Full { BY_IDIOM } else { BY_IDIOM.only_possible() });
        }
        trust
    }

    fn is_pod(&self, place: &Cursor<'_>) -> bool {
        let pod = rules::part("pod");
        self.rules[place.first_rule..].iter().any(|&(rule, _)| std::ptr::eq(rule, pod))
    }

    fn has_pod_shape(&self, map: &Node) -> bool {
        let is_template = self.path.steps().len() > 1 && self.path.last_key() == Some("spec");
        let is_container = |item: &Node| item.text_of("image").is_some() || is_template && item.get("name").is_some();
        ["containers", "initContainers"].iter().filter_map(|key| map.get(key)).flat_map(Node::items).any(is_container)
    }

    /// Records the pod, selector, template or replica count that a map is or has.
    fn note_structure(&mut self, place: &Cursor<'_>) {
        if self.is_pod(place) {
            self.note_pod(place);
        }
        if let Some(key) = self.rules[place.first_rule..].iter().find_map(|(rule, _)| rule.replicas.as_ref()) {
            self.sites.replicas.push(self.path.child(key.clone()));
        }
        match self.meaning(place) {
            Some((&Meaning::Selector(role, form), evidence)) if evidence.confidence != Confidence::Possible => {
                let form = if evidence == BY_IDIOM { SelectorForm::of(place.node) } else { form };
                let reaches_out = ["namespaceSelector", "namespaces"].iter().any(|key| place.parent.get(key).is_some());
                let role = if reaches_out { SelectorRole::PodsElsewhere } else { role };
                self.sites.selectors.push(SelectorSite { path: self.path.clone(), form, role });
            }
            Some((Meaning::Template, _)) if !place.schema.is_some_and(prunes_labels) => {
                self.note_metadata(&self.path.child("metadata"))
            }
            _ => {}
        }
    }

    fn note_pod(&mut self, place: &Cursor<'_>) {
        let is_pruned = place.parent_schema.is_some_and(prunes_labels);
        let metadata = match self.path.steps() {
            [_] if self.kind_names.own_kind == "Pod" => Some(FieldPath::of_keys(&["metadata"])),
            _ if place.node.get("podMetadata").is_some() => Some(self.path.child("podMetadata")),
            [template @ .., Step::Key(key)] if key == "spec" && !template.is_empty() && !is_pruned => {
                Some(template.iter().cloned().chain(["metadata".into()]).collect())
            }
            _ => None,
        };
        if let Some(metadata) = metadata.as_ref().filter(|metadata| metadata.steps().len() > 1) {
            self.note_metadata(metadata);
        }
        self.sites.pods.push(PodSite { spec: self.path.clone(), metadata });
    }

    fn note_metadata(&mut self, metadata: &FieldPath) {
        self.sites.labels.push(MetadataSite { path: metadata.child("labels"), create: true });
        self.sites.annotations.push(MetadataSite { path: metadata.child("annotations"), create: true });
    }

    fn visit_scalar(&mut self, place: &Cursor<'_>) {
        let Some(text) = place.node.as_str().filter(|text| !text.is_empty()) else { return };
        let meaning = self.meaning(place);
        let &Cursor { node, parent, schema, parent_schema, trust, .. } = place;
        let field = Field { root: self.root, path: &self.path, node, text, parent, schema, parent_schema };
        match meaning {
            Some((Meaning::Trust(_) | Meaning::Selector(..), _)) | None => {
                guess(&field, trust, self.kind_names, &mut self.sites)
            }
            Some((meaning, evidence)) => record(&field, meaning, evidence, &mut self.sites),
        }
    }
}

/// Whether the API server drops `metadata.labels` from a template with this schema.
fn prunes_labels(template: &Schema) -> bool {
    let is_open = |schema: &Schema| schema.preserves_unknown_fields || schema.is_embedded_resource;
    if template.properties.is_empty() || template.is_embedded_resource {
        return false;
    }
    match template.field("metadata") {
        Some(metadata) => metadata.r#type == Type::Object && !is_open(metadata) && metadata.field("labels").is_none(),
        None => !is_open(template),
    }
}

fn record(field: &Field<'_>, meaning: &Meaning, evidence: Evidence, sites: &mut Sites) {
    if matches!(meaning, Meaning::Variable | Meaning::Text) && field.text.contains("$(") {
        sites.variables.push(field.path.clone());
    }
    match meaning {
        Meaning::Image if is_parameter(field.text) && evidence != BY_CONTAINER => {
            sites.fields.push(field.site(Role::Image, Evidence::possible("an image that is filled in later")));
        }
        Meaning::Image => sites.fields.push(field.site(Role::Image, evidence)),
        Meaning::PossibleImage => sites.fields.push(field.site(Role::Image, evidence.only_possible())),
        Meaning::Reference(rule) => record_reference(field, rule, evidence, sites),
        Meaning::Makes(kind) => sites.made.push(Made::Object { kind: kind.clone(), name: field.text.into() }),
        Meaning::MakesFamily => sites.made.push(Made::Family(field.text.into())),
        Meaning::Text => mentions::in_text(field, &mut sites.fields),
        Meaning::File => mentions::in_file(field, &mut sites.fields),
        Meaning::Variable | Meaning::Selector(..) | Meaning::Template | Meaning::ArgoHelm | Meaning::Trust(_) => {}
    }
}

/// Whether the whole value is left for another tool to fill in.
fn is_parameter(text: &str) -> bool {
    Placeholder::find(text).is_some_and(|placeholder| text.starts_with(placeholder.text))
}

fn record_reference(field: &Field<'_>, rule: &ReferenceRule, evidence: Evidence, sites: &mut Sites) {
    // A pattern, or `name@provider` as Traefik has it, names no single object.
    let is_doubtful = Placeholder::find(field.text).is_some()
        || field.text.contains(['*', '@'])
        || evidence == BY_IDIOM && !is_name(field.text);
    let Some(site) = field.reference(rule, if is_doubtful { evidence.only_possible() } else { evidence }) else {
        return;
    };
    if rule.presence == Presence::Made
        && let Some(kind) = site.referent().and_then(|referent| referent.kind.clone())
    {
        sites.made.push(Made::Object { kind, name: site.value.clone() });
    }
    sites.fields.push(site);
}

fn has_free_keys(key: &str) -> bool {
    key.ends_with("Labels") || key.ends_with("Annotations")
}

fn guess(field: &Field<'_>, trust: Trust, kind_names: &KindNames<'_>, sites: &mut Sites) {
    if trust == Trust::RulesOnly || has_free_keys(field.parent_key()) || field.parent.entries().len() > MOST_FIELDS {
        return;
    }
    let image = guess_image::guess(field, trust, kind_names.own_kind).map(|evidence| field.site(Role::Image, evidence));
    let reference = || {
        let (target, evidence) = guess_reference::guess(field, trust, kind_names)?;
        field.reference(&ReferenceRule::to(target), evidence)
    };
    // Of two readings the surer one wins, and the image when they tie.
    let site = match image {
        Some(image) if image.confidence != Confidence::Possible => Some(image),
        image => image.into_iter().chain(reference()).min_by_key(|site| site.confidence),
    };
    if trust == Trust::Full && site.as_ref().is_none_or(|site| site.confidence == Confidence::Possible) {
        sites.candidates.extend(candidate::candidates(field));
    }
    sites.fields.extend(site);
}
