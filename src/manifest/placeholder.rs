//! Parts of an image that stand for something else, and which tool fills them in.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placeholder<'a> {
    /// With its brackets.
    pub text: &'a str,
    form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    /// A scheme that a build tool resolves: `ko://…`.
    BuiltBy(&'static str),
    /// `{{…}}`
    Template,
    /// `$(NAME)`, `${NAME}`, `$NAME`
    Variable,
    /// A blank for a person or for `sed`: `<tag>`, `%TAG%`.
    Blank,
}

const BUILD_SCHEMES: [(&str, &str); 3] = [("ko://", "ko"), ("bazel://", "Bazel"), ("apko://", "apko")];

const BRACKETS: [(&str, &str, Form); 9] = [
    ("${{", "}}", Form::Template),
    ("{{", "}}", Form::Template),
    ("${", "}", Form::Variable),
    ("$(", ")", Form::Variable),
    ("#{", "}", Form::Blank),
    ("%!", ")", Form::Blank),
    ("{", "}", Form::Blank),
    ("<", ">", Form::Blank),
    ("%", "%", Form::Blank),
];

impl<'a> Placeholder<'a> {
    /// One of the placeholders in `image`, if it has any.
    pub fn find(image: &'a str) -> Option<Self> {
        if let Some(&(_, tool)) = BUILD_SCHEMES.iter().find(|(scheme, _)| image.starts_with(scheme)) {
            return Some(Self { text: image, form: Form::BuiltBy(tool) });
        }
        let bracketed = BRACKETS.iter().find_map(|&(open, close, form)| {
            let from = &image[image.find(open)?..];
            let inside = from[open.len()..].find(close)?;
            Some(Self { text: &from[..open.len() + inside + close.len()], form })
        });
        bracketed.or_else(|| {
            let from = &image[image.find('$')?..];
            let name = from[1..].bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
            (name > 0).then(|| Self { text: &from[..=name], form: Form::Variable })
        })
    }

    /// The tool that replaces it in an object of this API group. `None` means that it was left over.
    pub fn filled_in_by(&self, group: &str) -> Option<&'static str> {
        let has_controller = group.contains('.') && !group.ends_with(".k8s.io");
        match self.form {
            Form::BuiltBy(tool) => Some(tool),
            Form::Variable if self.text.contains(":=") || self.text.contains(":-") => Some("Flux or envsubst"),
            Form::Variable if group.ends_with("tekton.dev") && self.text.starts_with("$(") => Some("Tekton"),
            Form::Variable if group == "template.openshift.io" => Some("OpenShift"),
            Form::Template if group == "argoproj.io" => Some("Argo"),
            // A dotted name is an expression over the object; a shell's variables have no dots.
            Form::Variable if has_controller && self.text.contains('.') => Some("the object's controller"),
            Form::Template if has_controller => Some("the object's controller"),
            Form::Template | Form::Variable | Form::Blank => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_placeholder_is_cut_out() {
        let found = ["a/b:${TAG}", "$HOST/b", "b:<no value>", "b:%!s(float64=1.1)", "{{ .Values.x }}:1", "b:1"]
            .map(|image| Placeholder::find(image).map_or("", |found| found.text));
        assert_eq!(found, ["${TAG}", "$HOST", "<no value>", "%!s(float64=1.1)", "{{ .Values.x }}", ""]);
    }

    #[test]
    fn who_fills_it_in_depends_on_the_kind() {
        let filler = |image, group| Placeholder::find(image).unwrap().filled_in_by(group);
        assert_eq!(filler("ko://example.com/cmd/App", "apps"), Some("ko"));
        assert_eq!(filler("$(params.image)", "tekton.dev"), Some("Tekton"));
        assert_eq!(filler("{{inputs.parameters.image}}", "argoproj.io"), Some("Argo"));
        assert_eq!(filler("app:${TAG:=1.0}", "apps"), Some("Flux or envsubst"));
        assert_eq!(filler("app:$(TAG)", "apps"), None);
        assert_eq!(filler("app:${TAG}", "agones.dev"), None);
        assert_eq!(filler("{{ .Values.image }}", ""), None);
    }
}
