//! Markdown as HTML in which nothing that its author wrote is markup, runs, or is fetched.

use linkify::{LinkFinder, LinkKind, Span};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream, html};

const SCHEMES: [&str; 2] = ["https://", "http://"];

pub fn html(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut are_links = Vec::new();
    let events = Parser::new_ext(markdown, options).filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        // An alignment would be an inline style, which the policy forbids.
        Event::Start(Tag::Table(_)) => Some(Event::Start(Tag::Table(Vec::new()))),
        Event::Start(Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id }) => {
            let is_link = is_web_address(&dest_url);
            are_links.push(is_link);
            is_link.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))
        }
        Event::End(TagEnd::Link | TagEnd::Image) => are_links.pop()?.then_some(Event::End(TagEnd::Link)),
        other => Some(other),
    });
    let mut out = String::new();
    html::push_html(&mut out, with_bare_links(events));
    out
}

fn is_web_address(text: &str) -> bool {
    SCHEMES.iter().any(|scheme| text.starts_with(scheme))
}

/// Makes a link of each address in plain text.
fn with_bare_links<'a>(events: impl Iterator<Item = Event<'a>>) -> impl Iterator<Item = Event<'a>> {
    let (mut finder, mut is_plain) = (LinkFinder::new(), true);
    finder.kinds(&[LinkKind::Url]);
    let events_of = |span: Span| {
        let text = Event::Text(span.as_str().to_owned().into());
        if span.kind().is_none() || !is_web_address(span.as_str()) {
            return vec![text];
        }
        let dest_url = span.as_str().to_owned().into();
        let link = Tag::Link { link_type: LinkType::Autolink, dest_url, title: "".into(), id: "".into() };
        vec![Event::Start(link), text, Event::End(TagEnd::Link)]
    };
    TextMergeStream::new(events).flat_map(move |event| {
        match &event {
            Event::Text(text) if is_plain => return finder.spans(text).flat_map(events_of).collect(),
            Event::Start(Tag::Link { .. } | Tag::CodeBlock(_)) => is_plain = false,
            Event::End(TagEnd::Link | TagEnd::CodeBlock) => is_plain = true,
            _ => {}
        }
        vec![event]
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: [&str; 22] = [
        "<script>",
        "</script>",
        "<img src=x onerror=y>",
        "<!--",
        "[",
        "![",
        "](",
        "]",
        ")",
        "javascript:x",
        "https://a.test",
        "\"",
        "<",
        ">",
        "\n",
        "\n\n",
        "```",
        "`",
        " onclick=",
        "|a|\n|:-|\n",
        "&#106;",
        "[a]: ",
    ];

    #[test]
    fn only_a_web_address_is_a_link_and_an_image_is_not_fetched() {
        assert_eq!(
            html("[a](javascript:x) ![b](https://b.test/c.png) <b>**d**"),
            "<p>a <a href=\"https://b.test/c.png\">b</a> &lt;b&gt;<strong>d</strong></p>\n"
        );
    }

    #[test]
    fn a_bare_address_is_a_link_once_and_not_in_code() {
        assert_eq!(
            html("See https://a.test/x_y. `https://b.test` ftp://c.test <https://d.test>"),
            "<p>See <a href=\"https://a.test/x_y\">https://a.test/x_y</a>. <code>https://b.test</code> ftp://c.test \
             <a href=\"https://d.test\">https://d.test</a></p>\n"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_text_makes_a_tag_of_its_own(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..14)) {
            let html = html(&pieces.concat());
            for (tag, _) in html.split('<').skip(1).filter_map(|rest| rest.split_once('>')) {
                let outside_quotes: String = tag.trim_start_matches('/').split('"').step_by(2).collect();
                let plain = ["p", "pre", "code", "code class=", "blockquote", "a", "table", "thead", "tbody", "tr", "th", "td", "br /", "ul", "li"];
                let is_link = tag.starts_with("a href=\"https://") && ["a href=", "a href= title="].contains(&&*outside_quotes);
                prop_assert!(is_link || plain.contains(&&*outside_quotes), "{tag} in {html}");
            }
        }
    }
}
