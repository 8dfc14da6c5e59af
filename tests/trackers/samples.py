from audit.trackers import Notice, destination_at

PDF = b"%PDF-1.7\r\n" + bytes(range(256))
NOTICE = Notice(
    report_id="00c0ffee12345678",
    result=b'{"format": 2}',
    status="problems",
    outcome="fail",
    lead=("The model does worse than no model in 2 of 9 subgroups.", "Policy: fail."),
    findings=("In region west it costs 12% more.", "For sex × race the gap is 0.4."),
    example=False,
)


def never_asked(question):
    raise AssertionError(f"asked: {question}")


def attach_to(url, notice=NOTICE, confirm=never_asked, tracker=None):
    return destination_at(url, tracker).attach(PDF, notice, confirm)


def send(server, notice=NOTICE, **options):
    return attach_to(server.origin + server.page, notice, **options)
