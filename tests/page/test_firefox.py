"""From a file to a download in Firefox, by Selenium, since Playwright drives only its own build."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from tests.page.examples import corpus
from tests.system.processes import until

OFFLINE = {
    "app.update.auto": False,
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
}


@pytest.fixture
def firefox(tmp_path):
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("Firefox and geckodriver are not both on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    for name, value in (OFFLINE | downloads).items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.implicitly_wait(90)  # only ends a hang
        yield browser


def test_a_file_is_trained_explored_and_exported(firefox, server, name, tmp_path):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def with_text(tag, text):
        return firefox.find_element(By.XPATH, f"//main//{tag}[normalize-space()='{text}']")

    (tmp_path / f"{name}.txt").write_bytes(corpus())
    firefox.get(f"{server.url}/#/train")
    find(".dropzone input").send_keys(str(tmp_path / f"{name}.txt"))
    with_text("summary", "Training options").click()
    for option, value in {"dim": "8", "epochs": "6", "subsample": "0"}.items():
        find(f"[name={option}]").send_keys(value)
    with_text("button", "Train").click()
    with_text("a", "Explore the model").click()

    find("#word").send_keys("CA")
    assert find("[role=option] bdi").text == "cat"
    find("#word").send_keys(Keys.DOWN, Keys.ENTER)
    with_text("h2", "Nearest to cat")
    nearest = [word.text for word in firefox.find_elements(By.CSS_SELECTOR, ".scores bdi")]
    assert set(nearest[:3]) == {"dog", "horse", "sheep"}
    firefox.switch_to.active_element.send_keys("s")
    assert find("#word").get_property("value") == "cats"

    find(".map .label[transform]")
    find(".map-frame").send_keys(Keys.TAB, Keys.TAB)
    word = firefox.switch_to.active_element.get_property("textContent")
    webdriver.ActionChains(firefox).send_keys(Keys.ENTER).perform()
    with_text("h2", f"Nearest to {word}")
    firefox.back()
    with_text("h2", "Nearest to cat")

    firefox.get(f"{server.url}/#/model?model={name}")
    with_text("button", "Download").click()
    exported = server.client.get(f"/models/{name}/export").content
    until(lambda: [file.read_bytes() for file in tmp_path.glob("*.bin")] == [exported])
