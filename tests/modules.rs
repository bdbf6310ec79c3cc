//! Modules from git.

use crate::support::{Folder, Run};

fn git(folder: &Folder, arguments: &[&str]) {
    let identity = ["-C", "../repo", "-c", "user.name=test", "-c", "user.email=test@example.test"];
    Run::of(folder.command("git", &[&identity, arguments].concat())).exits_with(0);
}

#[test]
fn init_fetches_a_folder_at_a_revision_and_the_plan_carries_it() {
    let mut folder = Folder::new();
    folder.env.insert("PATH", std::env::var_os("PATH").unwrap());
    folder.write(
        "../repo/outer/main.tf",
        "module \"inner\" { source = \"../inner\" }\noutput \"v\" { value = module.inner.v }",
    );
    folder.write("../repo/inner/main.tf", r#"output "v" { value = file("${path.module}/v.txt") }"#);
    git(&folder, &["init", "--quiet"]);
    for version in ["v1", "v2"] {
        folder.write("../repo/inner/v.txt", version);
        git(&folder, &["add", "."]);
        git(&folder, &["commit", "--quiet", "--message", version]);
        git(&folder, &["tag", version]);
    }
    let source = format!(
        "git::file://{}//outer?ref=v%31",
        folder.path("../repo").canonicalize().unwrap().display()
    );
    folder.write(
        "main.tf",
        format!("module \"m\" {{ source = \"{source}\" }}\noutput \"v\" {{ value = module.m.v }}"),
    );

    folder.fails(&["plan"]).says(&["run `hullform init`", "main.tf:1:"]);
    folder.ok(&["init"]);
    folder.changes(&[]);
    std::fs::remove_dir_all(folder.path(".hullform")).unwrap();
    folder.ok(&["apply", "plan.out"]).says(&["v = \"v1\""]);

    folder.edit("main.tf", "?ref=v%31", "");
    folder.ok(&["init"]);
    folder.apply(&[]).says(&["v = \"v2\""]);

    std::fs::rename(folder.path("../repo"), folder.path("../away")).unwrap();
    folder.fails(&["init", "-upgrade"]).says(&["cannot fetch"]);
    folder.assert_converged(&[]);
    std::fs::rename(folder.path("../away"), folder.path("../repo")).unwrap();
    folder.ok(&["init", "-upgrade"]);

    folder.edit("main.tf", "//outer", "//outer?ref=absent");
    folder.fails(&["init"]).says(&["cannot fetch", "absent", "main.tf:1:"]);
    folder.edit("main.tf", "ref=absent", "ref=--orphan=x");
    folder.fails(&["init"]).says(&["cannot start with a dash"]);
}
