use towpath_edit::{Editor, Format};
use towpath_patch::Selector;

use crate::support::assert_says;

#[test]
fn every_condition_must_match_whole() {
    let text = "apiVersion: v1\nkind: Service\nmetadata: {name: web, labels: {a.b/c: x}}\n---\n\
        kind: ServiceAccount\nmetadata: {name: web, namespace: 12}\n---\n[]\n---\n";
    let editor = Editor::new(Format::Yaml, text).unwrap();
    for (written, documents) in [
        ("kind=Service", &[0][..]),
        ("name=web", &[0, 1]),
        ("name=we", &[]),
        ("name=web,namespace=12", &[1]),
        ("apiVersion=v1,labels.a.b/c=x", &[0]),
        ("kind=Service,labels.a.b/c=z", &[]),
    ] {
        let selector: Selector = written.parse().unwrap();
        assert_eq!(selector.documents(&editor).unwrap(), documents, "{written}");
        assert_eq!(selector.to_string(), written);
    }
    assert_eq!(
        Selector::default().documents(&editor).unwrap(),
        [0, 1, 2, 3]
    );
}

#[test]
fn malformed_selectors_are_refused() {
    for (text, reason) in [
        ("", "KEY=VALUE"),
        ("Deployment", "KEY=VALUE"),
        ("knd=A", "`knd` is none of"),
        ("labels.=A", "is none of"),
        ("kind=A,kind=B", "twice"),
    ] {
        assert_says(&text.parse::<Selector>().unwrap_err(), reason);
    }
}
