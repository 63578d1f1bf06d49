<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<export xmlns="http://eu.europa.ec/fpi/fsd/export">
  <sanctionEntity euReferenceNumber="EU.1.1" logicalId="1">
    <subjectType code="person" classificationCode="P"/>
    <nameAlias wholeName="Kazimir Drozd" strong="true" logicalId="12"/>
    <nameAlias wholeName="Casimir Drozdhenko" strong="true" logicalId="11"/>
    <nameAlias wholeName="The Owl" strong="false" logicalId="10"/>
    <birthdate circa="true" calendarType="GREGORIAN" year="1975"/>
    <identification number="P182000" countryIso2Code="BY"/>
    <address countryIso2Code="00"/>
  </sanctionEntity>
</export>
