"""The chapter on each face's inflow."""

from geohazard.hazards.face_inflow import ANALOGY, BIG_WELL
from geohazard.report.hazards.base import HazardChapter, Say
from geohazard.terms.text import N_, _

_METHODS = {BIG_WELL: N_("big well"), ANALOGY: N_("analogy")}


class Chapter(HazardChapter):
    words = {
        "no_big_well": (Say.CAVEAT, N_("The big-well method is left out. It needs: {missing}.")),
        "no_records": (Say.CAVEAT, N_("There is no analogy, as no 'inflow_records' were given.")),
        "weathered_aquifer": (Say.METHOD, N_("The aquifer is the weathered bedrock.")),
        "level_at_surface": (
            Say.CAVEAT,
            N_("The roof aquifer's water is taken to stand at the surface. Give 'roof_water_level'."),
        ),
        "conductivity_of_tests": (
            Say.METHOD,
            N_("Where no hydraulic conductivity is given, it follows from q by Dupuit's formula."),
        ),
        "one_value": (Say.CAVEAT, N_("One value stands for the whole mine, with no range: {terms}.")),
        "records": (
            Say.METHOD,
            N_("The analogy scales each of {count} records by area and drawdown, to the powers {exponents}."),
        ),
    }

    def write(self) -> None:
        table = self.outcome.tables["inflow"]
        table = table.assign(method=[_(_METHODS[each]) for each in table["method"]])
        for method, rows in table.groupby("method", sort=False):
            text = _(
                "By {method}, the normal inflow is {least:,.0f} to {most:,.0f} m³/h, the most at {face}."
            )
            normal = rows["normal"]
            self.say(
                Say.FINDING,
                text,
                method=method,
                least=normal.min(),
                most=normal.max(),
                face=rows["face"][normal.idxmax()],
            )
        self.caveats.append(
            _("The inflow is that from the roof aquifer once the fractures reach it. An inrush comes on top.")
        )
        method = _(
            "The big well drains the aquifer to its base over the face's area. The greatest inflow is "
            "{ratio:.2g} times the normal one. Each range holds 90 % of what the kriged fields and the "
            "records allow, and leaves out the error of the method."
        )
        self.say(Say.METHOD, method, ratio=self.assessment.peak_ratio)
        self.add_table(
            "inflow",
            _("Inflow per face (m³/h)"),
            table,
            face=_("Working face"),
            method=_("Method"),
            normal=_("Normal inflow"),
            normal_low=_("Normal, from"),
            normal_high=_("Normal, to"),
            greatest=_("Greatest inflow"),
            greatest_low=_("Greatest, from"),
            greatest_high=_("Greatest, to"),
            chance_reached=_("Chance of reaching the aquifer"),
        )
        sump = _(
            "Allow in the district's sump for {volume:,.0f} m³: four hours of this face's normal inflow."
        )
        wettest = table.groupby("face", sort=False)["normal"].max()
        general = _("Allow in the district's sump for four hours of normal inflow.")
        self.add_measures(
            (str(face), sump.format(volume=4 * each), "108", general) for face, each in wettest.items()
        )
