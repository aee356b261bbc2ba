use std::fs;
use std::process::Stdio;

use crate::{DELIMITED, Folder, LINES, Run};

fn convert_to(folder: &Folder, path: &str, input: &[u8]) -> Run {
    folder.run(&format!("convert -s item.proto --from jsonl --to protobuf-stream -o {path}"), input)
}

fn file_count(folder: &Folder) -> usize {
    fs::read_dir(folder.path("")).unwrap().count()
}

#[test]
fn a_failed_run_changes_no_file() {
    let folder = Folder::new();
    folder.write("old", "earlier");
    for path in ["old", "new"] {
        convert_to(&folder, path, b"{}\n{").fails(1, &["record 2"]);
    }
    convert_to(&folder, "missing/new", LINES).fails(1, &["cannot write missing/new"]);
    assert_eq!((folder.read("old"), file_count(&folder)), (b"earlier".to_vec(), 3));
}

#[test]
fn the_output_may_be_the_input() {
    let folder = Folder::new();
    folder.write("data", LINES);
    folder.run("convert data -s item.proto --from jsonl --to protobuf-stream -o data", "").ok();
    assert_eq!((folder.read("data"), file_count(&folder)), (DELIMITED.to_vec(), 3));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::new();
    folder.write("many.jsonl", LINES.repeat(20_000));
    let mut command = folder.command("convert many.jsonl -s item.proto --to jsonl");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    Run(child.wait_with_output().unwrap()).ok();
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    fs::create_dir(folder.path("links")).unwrap();
    fs::set_permissions(folder.write("old", "earlier").path("old"), fs::Permissions::from_mode(0o640))
        .unwrap();
    for name in ["old", "new"] {
        let link = format!("links/{name}");
        symlink(format!("../{name}"), folder.path(&link)).unwrap();
        convert_to(&folder, &link, LINES).ok();
        assert!(folder.path(&link).is_symlink());
        assert_eq!(folder.read(name), DELIMITED);
    }
    assert_eq!((mode("old"), mode("new")), (0o640, mode("item.fbs")));
}

#[cfg(unix)]
#[test]
fn what_is_no_file_is_written_in_place() {
    use std::os::unix::fs::FileTypeExt;
    let folder = Folder::new();
    assert!(std::process::Command::new("mkfifo").arg(folder.path("fifo")).status().unwrap().success());
    let fifo = folder.path("fifo");
    let reader = std::thread::spawn(|| fs::read(fifo).unwrap());
    convert_to(&folder, "fifo", LINES).ok();
    assert!(fs::metadata(folder.path("fifo")).unwrap().file_type().is_fifo());
    assert_eq!(reader.join().unwrap(), DELIMITED);

    let log = fs::File::options().append(true).open(folder.write("log", "earlier").path("log")).unwrap();
    let mut command =
        folder.write("in.jsonl", LINES).command("convert in.jsonl -s item.proto --to jsonl -o /dev/fd/1");
    Run(command.stdout(log).output().unwrap()).ok();
    assert_eq!(folder.read("log"), [b"earlier", LINES].concat());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = Folder::new();
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let mut command =
        folder.write("in.json", "{\"id\":1}").command("convert in.json -s item.proto --to protobuf");
    Run(command.stdout(full).output().unwrap()).fails(1, &["cannot write standard output"]);
}

#[cfg(unix)]
#[test]
fn a_file_that_cannot_grow_leaves_the_old_one() {
    let folder = Folder::new();
    folder.write("old.jsonl", "earlier").write("many.jsonl", LINES.repeat(20_000));
    let script = r#"ulimit -f 8 && exec "$0" convert many.jsonl -s item.proto -o old.jsonl"#;
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", script, env!("CARGO_BIN_EXE_triwire")])
        .current_dir(folder.path(""))
        .env("NO_COLOR", "1");
    Run(shell.output().unwrap()).fails(1, &["cannot write old.jsonl"]);
    assert_eq!((folder.read("old.jsonl"), file_count(&folder)), (b"earlier".to_vec(), 4));
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_changes_no_file() {
    use std::io::Write;
    use std::os::unix::process::ExitStatusExt;
    let folder = Folder::new();
    folder.write("old.jsonl", "earlier");
    let mut command = folder.command("convert -s item.proto --from jsonl -o old.jsonl");
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // This is more than a pipe holds, so the run is under way when it has been taken.
    let mut input = child.stdin.take().unwrap();
    input.write_all(&LINES.repeat(40_000)).unwrap();
    let kill = format!("kill -TERM {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    assert_eq!((folder.read("old.jsonl"), file_count(&folder)), (b"earlier".to_vec(), 3));
}
