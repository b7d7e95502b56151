//! The manual as one HTML page, made from the pages that are built into the program.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

macro_rules! pages {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("../../docs/", $name, ".md"))),)*] };
}

const PAGES: &[(&str, &str)] = pages![
    "window",
    "editor",
    "repository",
    "review-rewrites",
    "debug-image-pulls",
    "teach-crds",
    "commands",
    "configuration",
    "rewrites",
    "plan",
    "findings",
    "discovery",
    "validation",
    "convert",
    "deploy-tools",
    "kustomize",
    "helm",
    "flux",
    "argocd",
    "fetch",
    "cluster",
    "limits",
    "performance",
    "architecture",
];

const HEAD: &str = "<!doctype html><meta charset=utf-8><meta name=color-scheme content='light dark'>\
    <title>The kubeloupe manual</title><style>\
    body{font:15px/1.55 system-ui,sans-serif;max-width:56em;margin:0 2em 4em 19em}\
    nav{position:fixed;inset:0 auto 0 0;width:15em;padding:1.5em;overflow:auto}\
    nav a{display:block;padding:.15em 0;text-decoration:none}h1{margin-top:1.5em}\
    pre{padding:1em;overflow:auto;background:#8882;border-radius:4px}table{border-collapse:collapse}\
    td,th{padding:.3em .8em .3em 0;text-align:left;vertical-align:top;border-bottom:1px solid #8884}</style>";

pub fn page() -> String {
    let (mut contents, mut body) = (String::new(), String::new());
    for &(name, text) in PAGES {
        let title = text.lines().next().unwrap_or_default().trim_start_matches("# ");
        let link = Tag::Link {
            link_type: pulldown_cmark::LinkType::Inline,
            dest_url: format!("#{name}").into(),
            title: "".into(),
            id: "".into(),
        };
        html::push_html(
            &mut contents,
            [Event::Start(link), Event::Text(title.into()), Event::End(TagEnd::Link)].into_iter(),
        );
        body += &format!("<a id=\"{name}\"></a>");
        html::push_html(&mut body, events(name, text).into_iter());
    }
    format!("{HEAD}<nav>{contents}</nav>{body}")
}

/// With ids and links that work within the one page, and without the screenshots, which are not built in.
fn events<'a>(page: &str, text: &'a str) -> Vec<Event<'a>> {
    let (mut events, mut is_in_image) = (Vec::new(), false);
    for (mut event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match &mut event {
            Event::Start(Tag::Image { .. }) => is_in_image = true,
            Event::End(TagEnd::Image) => {
                is_in_image = false;
                continue;
            }
            Event::Start(Tag::Heading { id, .. }) => *id = Some(format!("{page}:{}", slug(&text[range])).into()),
            Event::Start(Tag::Link { dest_url, .. }) if !dest_url.contains("://") => {
                let written = dest_url.to_string();
                let (file, section) = written.split_once('#').unwrap_or((written.as_str(), ""));
                let target = if file.is_empty() { page } else { file.trim_end_matches(".md") };
                *dest_url = format!("#{target}:{section}").trim_end_matches(':').to_owned().into();
            }
            _ => {}
        }
        if !is_in_image {
            events.push(event);
        }
    }
    events
}

/// A heading's anchor, as GitHub makes it.
fn slug(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&letter| letter.is_alphanumeric() || matches!(letter, '-' | '_')).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_of_the_docs_is_built_in() {
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap() {
            let path = entry.unwrap().path();
            assert!(PAGES.iter().any(|(name, _)| path.file_stem().unwrap() == *name), "add {path:?} to PAGES");
        }
    }

    #[test]
    fn links_stay_within_the_page() {
        let mut written = String::new();
        html::push_html(&mut written, events("a", "## The `b` key\n![c](c.png)[d](d.md) [e](#the-b-key)").into_iter());
        let links = "<p><a href=\"#d\">d</a> <a href=\"#a:the-b-key\">e</a></p>\n";
        assert_eq!(written, format!("<h2 id=\"a:the-b-key\">The <code>b</code> key</h2>\n{links}"));
    }
}
