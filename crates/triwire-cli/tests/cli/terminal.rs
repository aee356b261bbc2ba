//! Colour, help and shell completions.

use crate::Folder;

/// Whether the output of `line` is coloured, when it goes to pipes and only `variables` are set.
fn is_coloured(line: &str, variables: &[&str]) -> bool {
    let folder = Folder::new();
    let mut command = folder.command(line);
    command.env_remove("NO_COLOR").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE").env("TERM", "xterm");
    let output = command.envs(variables.iter().map(|name| (name, "1"))).output().unwrap();
    [output.stdout, output.stderr].concat().contains(&0x1b)
}

#[test]
fn colour_is_off_in_a_pipe_unless_it_is_forced_and_no_color_wins() {
    for line in ["check item.proto --against item.proto", "check missing.proto", "--help", "--wrong"] {
        assert!(!is_coloured(line, &[]), "{line}");
        assert!(is_coloured(line, &["CLICOLOR_FORCE"]), "{line}");
        assert!(!is_coloured(line, &["NO_COLOR"]), "{line}");
        assert!(!is_coloured(line, &["CLICOLOR_FORCE", "NO_COLOR"]), "{line}");
    }
    assert!(!is_coloured("check item.proto --against item.proto --json", &["CLICOLOR_FORCE"]));
}

#[test]
fn help_has_examples() {
    for name in ["check", "convert", "diff", "gen", "protoc", "flatc", "completions"] {
        let help = Folder::new().run(&format!("{name} --help"), "").text();
        assert!(help.contains(&format!("Examples:\n  triwire {name} ")), "{help}");
    }
}

#[test]
fn each_shell_gets_the_commands_and_their_flags() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = folder.run(&format!("completions {shell}"), "").text();
        assert!(["convert", "against", "json-style"].iter().all(|word| script.contains(word)), "{shell}");
    }
    folder.run("completions tcsh", "").fails(2, &["tcsh", "bash"]);
}
