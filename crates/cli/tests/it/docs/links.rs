use std::collections::BTreeMap;

use super::assert_none;
use super::page::Page;

#[test]
fn every_relative_link_leads_somewhere() {
    let pages = Page::all();
    let place = |page: &Page| page.path().canonicalize().unwrap();
    let anchors = BTreeMap::from_iter(pages.iter().map(|it| (place(it), anchors(it))));
    let mut faults = Vec::new();
    for page in &pages {
        for link in links(page) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => Ok(place(page)),
                file => page.path().with_file_name(file).canonicalize(),
            };
            let has_anchor = |all: &Vec<String>| all.iter().any(|it| it == anchor);
            if !target.is_ok_and(|it| anchor.is_empty() || anchors.get(&it).is_some_and(has_anchor))
            {
                faults.push(format!("{}: {link}", page.name));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn the_readme_lists_every_page() {
    let readme = Page::read("README.md");
    let mut unlisted = Vec::from_iter(Page::all().into_iter().map(|it| it.name));
    unlisted.retain(|name| *name != readme.name && !links(&readme).any(|it| it == name));
    assert_none(&unlisted);
}

fn links(page: &Page) -> impl Iterator<Item = &str> {
    let starts = page.prose().flat_map(|line| line.split("](").skip(1));
    let targets = starts.filter_map(|rest| rest.split(')').next());
    targets.filter(|it| !it.contains("://"))
}

/// As GitHub makes them.
fn anchors(page: &Page) -> Vec<String> {
    let headings = page.prose().filter(|it| it.starts_with('#'));
    let anchor = |heading: &str| {
        let mut words = heading.trim_start_matches(['#', ' ']).to_lowercase();
        words.retain(|it| it.is_alphanumeric() || " -_".contains(it));
        words.replace(' ', "-")
    };
    headings.map(anchor).collect()
}
