//! `compare --html`

use std::process::Command;

use serde_json::Value;

use crate::Folder;

const KEY: &str = "</code></pre><script>document.title='x'</script><img src=x onerror=alert(1)>&amp;";
const FILE: &str = "<b>&.json";

fn hostile_page() -> Folder {
    let folder = Folder::new();
    folder
        .write(FILE, format!(r#"{{"{KEY}":"{}","\u202eb":[1,2],"{}":1}}"#, "x".repeat(500), "w".repeat(190)));
    assert!(folder.run(&format!("compare {FILE} --html page.html"), "").text().contains("Protobuf"));
    folder
}

#[test]
fn the_page_stands_alone_and_the_users_text_is_escaped() {
    let page = String::from_utf8(hostile_page().read("page.html")).unwrap();
    for absent in ["<script", "<img", "<b>", "<link", "url(", "://", "\u{202e}"] {
        assert!(!page.contains(absent), "{absent}");
    }
    for present in ["&lt;script&gt;", "Where the bytes go", "vtables", "Method", std::env::consts::ARCH] {
        assert!(page.contains(present), "{present}");
    }
}

#[test]
fn a_failed_run_keeps_the_old_page() {
    let folder = Folder::new();
    folder.write("page.html", "old").run("compare - --html page.html", "{").fails(1, &["line 1"]);
    assert_eq!(folder.read("page.html"), b"old");
    folder.run("compare - --html missing/page.html", "{}").fails(1, &["missing/page.html"]);
}

/// Shows the page at two widths, and prints what the browser made of it.
const PROBE: &str = r#"<meta charset="utf-8"><iframe src="page.html" width="1200"></iframe><iframe src="page.html" width="360"></iframe>
<script>onload = () => document.body.textContent = encodeURIComponent(JSON.stringify([0, 1].map(at => {
  const page = frames[at].document, root = page.documentElement;
  return {
    text: page.title + page.body.textContent,
    foreign: page.querySelectorAll("script, img, b").length,
    overflow: root.scrollWidth - root.clientWidth,
    bars: [...page.querySelectorAll(".bar")].map(bar => bar.offsetHeight && bar.offsetWidth / bar.parentNode.offsetWidth),
  };
})))</script>"#;

#[test]
#[ignore = "needs Chromium"]
fn a_browser_shows_the_charts_and_runs_nothing() {
    let folder = hostile_page();
    folder.write("probe.html", PROBE);
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                 --disable-component-update --disable-sync --allow-file-access-from-files --user-data-dir=profile --dump-dom";
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    // Chromium refuses to start its sandbox as root.
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout.trim_ascii() == b"0");
    browser.args(flags.split_whitespace()).args(is_root.then_some("--no-sandbox")).current_dir(&folder.0);
    let dom = String::from_utf8(browser.arg(folder.path("probe.html")).output().unwrap().stdout).unwrap();
    let encoded = dom.split_once("<body>").and_then(|(_, body)| body.split_once("</body>")).unwrap().0;
    let unescape =
        |part: &str| [&[u8::from_str_radix(&part[..2], 16).unwrap()], &part.as_bytes()[2..]].concat();
    let json: Vec<_> = encoded.split('%').skip(1).flat_map(unescape).collect();
    for view in serde_json::from_slice::<[Value; 2]>(&json).unwrap() {
        let text = view["text"].as_str().unwrap();
        assert!(text.starts_with(FILE) && text.contains(KEY), "{text}");
        assert_eq!((&view["foreign"], &view["overflow"]), (&0.into(), &0.into()));
        let bars: Vec<_> = view["bars"].as_array().unwrap().iter().map(|bar| bar.as_f64().unwrap()).collect();
        assert!(
            bars.len() > 20 && bars.iter().all(|bar| *bar > 0.0 && *bar <= 1.0) && bars.contains(&1.0),
            "{bars:?}"
        );
    }
}
