"""Forecasts each face's inflow, which needs no map."""

from geohazard.declarations.face_inflow import FaceInflow
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.study.plan import Entry, Study
from geohazard.study.run import AssessedStudy


def run(task: FaceInflow, job: Job) -> Result:
    study = AssessedStudy(Study(task, [Entry(each) for each in task.sections()]), job, {"roof"}, whole=False)
    chapter = next(each for each in study.chapters.values() if each.assessment.kind == task.section)
    result = Result(values=chapter.outcome.values, summary=chapter.summary())
    result.table = chapter.outcome.tables["inflow"]
    job.write(result, chapter, task.output)
    return result
