//! kustomize's way to say where to act: field specs, and the transformer configurations that list them.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::manifest::Gvk;
use crate::source::{Finding, Span};
use crate::yaml::{FieldPath, Node, Record, Step, Strictness, Value, check_path_length};

/// An empty part matches anything, so the core group cannot be asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GvkPattern {
    pub group: SmolStr,
    pub version: SmolStr,
    pub kind: SmolStr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldSpec {
    pub gvk: GvkPattern,
    /// As written: keys between slashes, with no steps for lists.
    pub path: SmolStr,
    pub create: bool,
    pub span: Span,
    segments: Arc<[Segment]>,
}

#[derive(Debug, PartialEq)]
struct Segment {
    key: SmolStr,
    /// Written `key[]`: a list, which is never created.
    is_list: bool,
}

impl Segment {
    /// kustomize takes a number or `[name=x]` for a step into a list, which it never makes here.
    fn is_key(&self) -> bool {
        !self.key.starts_with('[') && !self.key.bytes().all(|byte| byte.is_ascii_digit())
    }
}

/// The fields that name objects of one kind.
#[derive(Clone, Debug, PartialEq)]
pub struct NameReference {
    pub target: GvkPattern,
    pub referrers: Vec<FieldSpec>,
}

/// A file listed under `configurations:`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TransformerConfig {
    pub name_prefix: Vec<FieldSpec>,
    pub name_suffix: Vec<FieldSpec>,
    pub namespace: Vec<FieldSpec>,
    pub common_labels: Vec<FieldSpec>,
    pub labels: Vec<FieldSpec>,
    pub template_labels: Vec<FieldSpec>,
    pub common_annotations: Vec<FieldSpec>,
    pub name_reference: Vec<NameReference>,
    pub var_reference: Vec<FieldSpec>,
    pub images: Vec<FieldSpec>,
    pub replicas: Vec<FieldSpec>,
}

/// Where a spec leads in one object.
#[derive(Debug, Default, PartialEq)]
pub struct SpecMatches {
    /// The fields at the end of the path. Some may be null or, when creating, missing.
    pub fields: Vec<FieldPath>,
    /// Empty collections that kustomize leaves behind on ways that end early.
    pub leftovers: Vec<(FieldPath, Node)>,
    /// The first scalar that stands where the path goes on, which kustomize refuses.
    pub obstacle: Option<FieldPath>,
}

impl GvkPattern {
    pub fn read(record: &Record<'_>) -> Result<Self, Box<Finding>> {
        Ok(Self { group: record.text("group")?, version: record.text("version")?, kind: record.text("kind")? })
    }

    pub fn matches(&self, gvk: &Gvk) -> bool {
        self.admits(&gvk.group, &gvk.version, &gvk.kind)
    }

    /// Whether this matches all that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        self.admits(&other.group, &other.version, &other.kind)
    }

    fn admits(&self, group: &str, version: &str, kind: &str) -> bool {
        let fits = |own: &str, other: &str| own.is_empty() || own == other;
        fits(&self.kind, kind) && fits(&self.group, group) && fits(&self.version, version)
    }
}

/// Cuts at each `delimiter` that has no backslash before it.
pub fn split_escaped(path: &str, delimiter: char) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for part in path.strip_prefix(delimiter).unwrap_or(path).split(delimiter) {
        match parts.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => {
                last.pop();
                last.push(delimiter);
                last.push_str(part);
            }
            None => parts.push(part.to_owned()),
        }
    }
    parts
}

impl FieldSpec {
    pub fn new(gvk: GvkPattern, path: &str, create: bool) -> Self {
        let segment = |part: &String| {
            let key = part.strip_suffix("[]");
            Segment { key: key.unwrap_or(part).trim().into(), is_list: key.is_some() }
        };
        let segments = split_escaped(path, '/').iter().map(segment).collect();
        Self { gvk, path: path.into(), create, span: Span::NONE, segments }
    }

    pub fn for_kind(&self, gvk: GvkPattern) -> Self {
        Self { gvk, ..self.clone() }
    }

    /// Reads the list under `key`.
    pub fn read_all(record: &Record<'_>, key: &str) -> Result<Vec<Self>, Box<Finding>> {
        record.records(key, "group version kind path create", |spec| {
            let unplaced = Self::new(GvkPattern::read(&spec)?, &spec.text("path")?, spec.flag("create")?);
            check_path_length(unplaced.segments.len(), spec.span("path"))?;
            Ok(Self { span: spec.span("path"), ..unplaced })
        })
    }

    /// How a configuration spells the way to `path`.
    pub fn spell(path: &FieldPath) -> String {
        path.steps().iter().filter_map(Step::as_key).map(|key| key.replace('/', "\\/")).collect::<Vec<_>>().join("/")
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.segments.iter().map(|segment| segment.key.as_str())
    }

    /// Whether the spec's path leads to `path`, whatever the kind.
    pub fn leads_to(&self, path: &FieldPath) -> bool {
        self.keys().eq(path.steps().iter().filter_map(Step::as_key))
    }

    /// Follows the path through maps and every item of lists, whatever the kind. Pass `self.create` to reach
    /// missing fields as labels do, and `false` for transforms that never create, such as images.
    pub fn reach(&self, root: &Node, create: bool) -> SpecMatches {
        let mut walk = Walk { create, here: Vec::new(), reach: SpecMatches::default() };
        walk.follow(root, &self.segments);
        walk.reach
    }
}

/// A step that costs no copy, since most walks end in nothing.
enum BorrowedStep<'a> {
    Key(&'a SmolStr),
    Index(usize),
}

struct Walk<'a> {
    create: bool,
    here: Vec<BorrowedStep<'a>>,
    reach: SpecMatches,
}

impl<'a> Walk<'a> {
    fn path(&self, further: &[Segment]) -> FieldPath {
        let step = |step: &BorrowedStep<'_>| match *step {
            BorrowedStep::Key(key) => Step::Key(key.clone()),
            BorrowedStep::Index(index) => Step::Index(index),
        };
        self.here.iter().map(step).chain(further.iter().map(|segment| Step::Key(segment.key.clone()))).collect()
    }

    fn follow(&mut self, node: &Node, segments: &'a [Segment]) {
        let Some((segment, rest)) = segments.split_first() else {
            return self.reach.fields.push(self.path(&[]));
        };
        match &node.value {
            Value::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.descend(BorrowedStep::Index(index), item, segments);
                }
            }
            Value::Map(map) if segment.is_key() => match map.get(&segment.key) {
                Some(child) if child.is_null() && segment.is_list => {
                    self.reach.leftovers.push((self.path(&segments[..1]), Node::list([])));
                }
                Some(child) if !(child.is_null() && self.create) => {
                    self.descend(BorrowedStep::Key(&segment.key), child, rest)
                }
                _ if self.create => self.make(segments),
                _ => {}
            },
            _ if node.is_null() || self.reach.obstacle.is_some() => {}
            _ => self.reach.obstacle = Some(self.path(&[])),
        }
    }

    fn descend(&mut self, step: BorrowedStep<'a>, child: &Node, segments: &'a [Segment]) {
        self.here.push(step);
        self.follow(child, segments);
        self.here.pop();
    }

    fn make(&mut self, missing: &[Segment]) {
        match missing.iter().position(|segment| segment.is_list) {
            None => self.reach.fields.push(self.path(missing)),
            Some(0) => {}
            Some(maps) => self.reach.leftovers.push((self.path(&missing[..maps]), Node::empty_map())),
        }
    }
}

impl TransformerConfig {
    /// Reads a document that was parsed as `Dialect::Kubectl`.
    pub fn read(root: &Node) -> Result<Self, Box<Finding>> {
        const KEYS: &str = "namePrefix nameSuffix namespace commonLabels labels templateLabels commonAnnotations \
                            nameReference varReference images replicas";
        let record = Record::new(root, KEYS, Strictness::KnownKeys)?;
        let specs = |key| FieldSpec::read_all(&record, key);
        let name_reference = record.records("nameReference", "group version kind fieldSpecs", |entry| {
            Ok(NameReference {
                target: GvkPattern::read(&entry)?,
                referrers: FieldSpec::read_all(&entry, "fieldSpecs")?,
            })
        })?;
        Ok(Self {
            name_prefix: specs("namePrefix")?,
            name_suffix: specs("nameSuffix")?,
            namespace: specs("namespace")?,
            common_labels: specs("commonLabels")?,
            labels: specs("labels")?,
            template_labels: specs("templateLabels")?,
            common_annotations: specs("commonAnnotations")?,
            name_reference,
            var_reference: specs("varReference")?,
            images: specs("images")?,
            replicas: specs("replicas")?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::{node, path};

    fn reach(spec: &str, create: bool, object: &str) -> SpecMatches {
        FieldSpec::new(GvkPattern::default(), spec, create).reach(&node(object), create)
    }

    #[test]
    fn lists_are_entered_and_slashes_can_be_escaped() {
        let found = reach(r"a/b\/c", false, "a: [{b/c: 1}, {}, [{b/c: null}]]");
        assert_eq!(found.fields, [path("a[0].b/c"), path("a[2][0].b/c")]);
        assert_eq!(FieldSpec::spell(&found.fields[1]), r"a/b\/c");
    }

    #[test]
    fn maps_are_created_and_lists_are_not() {
        assert_eq!(reach("a/b/c", true, "a:").fields, [path("a.b.c")]);
        assert_eq!(reach("a/b[]/c", true, "{}").leftovers, [(path("a"), Node::empty_map())]);
        assert_eq!(reach("b[]/c", false, "b:").leftovers, [(path("b"), Node::list([]))]);
        assert_eq!(reach("a/b", true, "a: text").obstacle, Some(path("a")));
    }

    #[test]
    fn a_configuration_is_read_strictly() {
        let config = TransformerConfig::read(&node("images: [{kind: Fleet, path: spec/image}]")).unwrap();
        assert!(config.images[0].gvk.matches(&Gvk::new("agones.dev/v1", "Fleet")));
        assert_eq!(TransformerConfig::read(&node("image: []")).unwrap_err().message, "unknown field `image`");
    }
}
