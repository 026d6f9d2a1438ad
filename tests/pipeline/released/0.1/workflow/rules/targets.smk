# A target for each stage and each study. With no outputs it always runs, and writes results/.
for name in session.targets():

    rule:
        name:
            name
        input:
            session.needs(name),
        log:
            f"results/logs/{name}.txt",
        localrule: True
        message:
            "{rule}: writing results/"
        run:
            if not session.finish(rule, log[0]):
                shell("exit 1")  # an exception would print a traceback
