"""`rocwise sample-size`"""

import re

from rocwise._command.options import Plan
from rocwise._command.results import Results
from rocwise._core.errors import InputError
from rocwise._evaluations.display import Summary
from rocwise._inference.power import sample_size


def run(request: Plan) -> None:
    arguments = {name: value for name, value in vars(request).items() if name != "json"}
    try:
        plan = sample_size(**arguments)
    except InputError as error:
        raise InputError(re.sub(r"\bn_(positive|negative)", r"--n-\1", str(error))) from None
    record = {"n_rows": plan.n_rows, **vars(plan)}
    Results(summaries=[Summary("", notes=[f"{plan}."])], record=record).print(as_json=request.json)
