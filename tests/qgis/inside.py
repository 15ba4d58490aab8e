"""Runs in QGIS's Python: loads the plugin, then answers the requests of `host.Session`."""

import faulthandler
import json
import os
import sys
import time
import traceback

import qgis.utils
from qgis.core import QgsApplication, QgsProcessingException, QgsProcessingFeedback, QgsProject, QgsSettings

SECONDS_UNTIL_HUNG = 180


class Log(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.told = {"info": [], "warnings": [], "errors": [], "console": [], "progress": []}
        self.progressChanged.connect(self.told["progress"].append)

    def pushInfo(self, text):
        self.told["info"].append(text)

    def pushWarning(self, text):
        self.told["warnings"].append(text)

    def pushConsoleInfo(self, text):
        self.told["console"].append(text)

    def reportError(self, text, fatalError=False):
        self.told["errors"].append(text)


def run(algorithm, load=False, **parameters):
    import processing

    log = Log()
    runner = processing.runAndLoadResults if load else processing.run
    name = f"minewater:{algorithm}" if isinstance(algorithm, str) else algorithm
    try:
        return runner(name, parameters, feedback=log) | {"log": log.told}
    except QgsProcessingException as error:
        print(*log.told["console"], sep="\n", file=sys.stderr)
        raise QgsProcessingException("\n".join(dict.fromkeys([str(error), *log.told["errors"]]))) from None


def serve(plugins, locale):
    # Whatever QGIS prints must stay out of the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    faulthandler.enable()
    QgsApplication.setOrganizationName("QGIS")
    QgsApplication.setApplicationName("QGIS3")
    application = QgsApplication([], True)
    application.initQgis()
    QgsSettings().setValue("locale/overrideFlag", True)
    QgsSettings().setValue("locale/userLocale", locale)
    from processing.core.Processing import Processing

    Processing.initialize()
    sys.path.append(plugins)
    qgis.utils.plugin_paths = [plugins]
    qgis.utils.updateAvailablePlugins()
    started = time.perf_counter()
    qgis.utils.loadPlugin("geohazard_mine_water")
    qgis.utils.startProcessingPlugin("geohazard_mine_water")
    application.setProperty("seconds to load the plugin", time.perf_counter() - started)
    for line in sys.stdin:
        source, name, arguments = json.loads(line)
        faulthandler.dump_traceback_later(SECONDS_UNTIL_HUNG, exit=True)
        try:
            scope = {}
            exec(source, scope)
            answer = {"value": scope[name](*arguments)}
        except Exception as error:
            answer = {"error": str(error), "traceback": traceback.format_exc()}
        print(json.dumps(answer, default=str), file=answers, flush=True)
        QgsProject.instance().clear()
        faulthandler.cancel_dump_traceback_later()
    # QGIS is prone to crash while Python takes it apart.
    os._exit(0)


if __name__ == "__main__":
    serve(*sys.argv[1:])
